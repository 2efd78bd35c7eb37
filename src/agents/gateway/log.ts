import type { Exchange } from '../../store/bench/trace.ts';
import { sha256 } from '../../workspace/cache.ts';
import type { Model } from '../agent.ts';
import type { Trace } from '../trace.ts';
import { type ApiPath, PROTOCOLS } from './admit.ts';
import { type JsonFields, list } from './json.ts';

type LoggedAnswer = Omit<Exchange, 'type' | 'model' | 'path' | 'request' | 'repeated' | 'results'>;

export type Log = (path: ApiPath, body: JsonFields | undefined, answered: LoggedAnswer) => void;

/** Clients move their cache marks from one request to the next. */
const digest = (value: unknown): string =>
  sha256(JSON.stringify(value, (key, inner) => (key === 'cache_control' ? undefined : inner)));

/** Each request repeats the conversation so far. The trace gets only what is new. */
export function openLog(model: Model, trace: Trace): Log {
  let before: string[] = [];
  const carried = new Set<string>();
  const isNew = (key: string): boolean => !carried.has(key) && Boolean(carried.add(key));
  return (path, body, answered) => {
    const protocol = PROTOCOLS[path];
    const given = body?.[protocol.turns];
    const turns: unknown[] = Array.isArray(given) ? given : [];
    const digests = turns.map(digest);
    const firstNew = digests.findIndex((each, index) => each !== before[index]);
    const repeated = firstNew === -1 ? turns.length : firstNew;
    const fresh = turns.slice(repeated);
    before = digests;
    trace.add({
      type: 'exchange',
      model: model.id,
      path,
      request: repeated > 0 ? { ...body, [protocol.turns]: fresh } : (body ?? null),
      repeated,
      results: list(fresh)
        .flatMap(protocol.results)
        .filter((result) => isNew(digest(result)))
        .map(({ text }) => text),
      ...answered,
    });
  };
}
