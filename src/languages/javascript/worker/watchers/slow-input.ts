// Tells where an input spends its time, when the verifier names the code's folder in `profiles`.
import { type Profiler, type Runtime, Session } from 'node:inspector';
import { fileURLToPath } from 'node:url';
import type { HotSpot } from '../../../common/worker/protocol.ts';
import type { StartWatcher } from '../watch.ts';

const PATTERN = 'RegExp: ';

/** Samples follow the clock, so on a busy machine most may fall in the worker's own code. Those are left out. */
function hottest({ nodes }: Profiler.Profile, folder: string): HotSpot {
  const parents = new Map(nodes.flatMap((node) => (node.children ?? []).map((id) => [id, node] as const)));
  const framesOf = (node?: Profiler.ProfileNode): Runtime.CallFrame[] =>
    node ? [node.callFrame, ...framesOf(parents.get(node.id))] : [];
  const frames = framesOf(
    nodes
      .toSorted((a, b) => (b.hitCount ?? 0) - (a.hitCount ?? 0))
      .find((node) => framesOf(node).some(({ url }) => url.includes(folder))),
  );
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
        if (!error) spot = hottest(stopped.profile, String(profiles));
      });
      return spot;
    },
  };
};
