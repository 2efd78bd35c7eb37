import { isPlainObject } from 'es-toolkit/predicate';
import type { Model } from '../agent.ts';
import { isDeeperThan, type JsonFields, parse } from './json.ts';
import { readUpTo } from './post.ts';
import { chat } from './protocols/chat.ts';
import { countTokens, messages } from './protocols/messages.ts';
import type { ModelProtocol } from './protocols/protocol.ts';
import { responses } from './protocols/responses.ts';
import { WEB_FIELDS, wayToTheWeb } from './web.ts';

const LARGEST_REQUEST_MIB = 32;
const DEEPEST_REQUEST = 100;
const PASSED_HEADERS = ['anthropic-version', 'anthropic-beta'];
/** They bring in what the service has stored, which the gateway can neither check nor log. */
const STORED_STATE = ['previous_response_id', 'conversation', 'prompt', 'container', 'thread'];

export const PROTOCOLS = {
  'chat/completions': chat,
  responses,
  messages,
  'messages/count_tokens': countTokens,
} satisfies Record<string, ModelProtocol>;

export type ApiPath = keyof typeof PROTOCOLS;

/** A request as it goes to the service, but for the key. */
export interface Outgoing {
  path: ApiPath;
  headers: Record<string, string>;
  body: JsonFields;
}

/** A request that goes nowhere. */
export interface Refusal {
  status: number;
  message: string;
  body?: JsonFields;
}

const pick = (body: JsonFields, names: string[]): JsonFields =>
  Object.fromEntries(Object.entries(body).filter(([name]) => names.includes(name)));

export function shape(path: ApiPath, asked: JsonFields, model: Model, more: string[] = []): JsonFields {
  const protocol = PROTOCOLS[path];
  return {
    model: model.id,
    ...pick(asked, [...protocol.passed, ...more]),
    ...protocol.settings(asked, model),
  };
}

export async function admit(
  path: ApiPath,
  request: Request,
  model: Model,
  hasWeb: boolean,
): Promise<Outgoing | Refusal> {
  const json = await readUpTo(request.body ?? [], LARGEST_REQUEST_MIB * 2 ** 20).catch(() => '');
  if (json === undefined)
    return { status: 413, message: `The request is over the limit of ${LARGEST_REQUEST_MIB} MiB.` };
  const body = parse(json);
  if (!isPlainObject(body) || isDeeperThan(body, DEEPEST_REQUEST))
    return {
      status: 400,
      message: `The request must be a JSON object, at most ${DEEPEST_REQUEST} levels deep.`,
    };

  const stored = STORED_STATE.find((name) => body[name]);
  if (stored) return { status: 400, body, message: `Send the whole conversation, and no ${stored}.` };
  const way = hasWeb ? undefined : wayToTheWeb(pick(body, [...PROTOCOLS[path].passed, ...WEB_FIELDS]));
  if (way)
    return { status: 400, body, message: `This attempt has no web access, and the request has ${way}.` };

  const headers = [...request.headers].filter(
    ([name, value]) => PASSED_HEADERS.includes(name) && /^[\w, .-]{1,2000}$/.test(value),
  );
  return {
    path,
    headers: Object.fromEntries(headers),
    body: shape(path, body, model, hasWeb ? WEB_FIELDS : []),
  };
}
