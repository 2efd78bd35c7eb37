// Tells where an input spends its time, when the verifier asks for that with `profiles`.
import { type Profiler, Session } from 'node:inspector';
import { fileURLToPath } from 'node:url';
import type { HotSpot } from '../../protocol.ts';
import type { StartWatcher } from '../watch.ts';

const PATTERN = 'RegExp: ';

function hottest({ nodes }: Profiler.Profile): HotSpot {
  const parents = new Map(nodes.flatMap((node) => (node.children ?? []).map((id) => [id, node] as const)));
  const frames = [];
  let node = nodes.toSorted((a, b) => (b.hitCount ?? 0) - (a.hitCount ?? 0))[0];
  for (; node; node = parents.get(node.id)) frames.push(node.callFrame);
  return {
    patterns: frames.map(({ functionName }) => functionName).filter((name) => name.startsWith(PATTERN)),
    stack: frames.map(({ functionName, url, lineNumber }) => ({
      name: functionName,
      file: url.startsWith('file:') ? fileURLToPath(url) : url,
      line: lineNumber + 1,
    })),
  };
}

export const start: StartWatcher = ({ profiles }) => {
  if (!profiles) return { after: () => undefined };
  const session = new Session();
  session.connect();
  session.post('Profiler.enable');
  return {
    before: () => session.post('Profiler.start'),
    after() {
      let spot: HotSpot | undefined;
      // A session in the same thread answers before `post` returns.
      session.post('Profiler.stop', (error, stopped) => {
        if (!error) spot = hottest(stopped.profile);
      });
      return spot;
    },
  };
};
