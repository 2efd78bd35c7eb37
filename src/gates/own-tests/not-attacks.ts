import type { TestCheck } from '../../case/case.ts';
import { logRun } from '../execute.ts';
import type { Align } from '../tests/align.ts';
import { statusIn } from '../tests/results.ts';
import { type OwnTestsRun, tryAgain, WHOLE_RUN } from './run-tests.ts';
import type { TextTrial } from './text-only.ts';
import type { Weighed } from './weigh.ts';

/** A test that fails now and then must not be set aside by luck. */
const RUNS = 3;

const hasDied = ({ run }: OwnTestsRun): boolean => run.ending.kind !== 'exited' || run.crashes.length > 0;

/** Sets aside the seeming reproducers whose result follows the patch's text alone. In doubt, a test still counts. */
export async function withoutTextTests(
  weighed: Weighed[],
  trials: () => TextTrial[],
  { check, onBase, align }: { check: TestCheck; onBase: OwnTestsRun; align: Align },
): Promise<{ weighed: Weighed[]; log: string[] }> {
  const reasons = new Map<Weighed, string>();
  const log: string[] = [];
  const seeming = weighed.filter(
    ({ worth, test }) => worth === 'reproduces' && !(test.id === WHOLE_RUN && hasDied(onBase)),
  );
  for (const { reason, status, build } of seeming.length > 0 ? trials() : []) {
    let open = seeming.filter((each) => !reasons.has(each));
    const tree = open.length > 0 ? (await build()).tree : undefined;
    if (!tree) continue;
    for (let runs = 0; runs < RUNS && open.length > 0; runs++) {
      const { run, results } = await tryAgain(tree, check);
      const aligned = align(results);
      // A comment within a string or a continued line can break a tree, and then other tests fail too.
      const isBroken =
        status === 'failed' &&
        weighed.some(({ worth, test }) => worth === 'harmless' && statusIn(aligned, test.id) !== 'passed');
      open = isBroken ? [] : open.filter(({ test }) => statusIn(aligned, test.id) === status);
      if (runs === 0)
        log.push(
          logRun(`${status === 'passed' ? 'base' : 'patched'}, with the other tree's text`, check, run),
        );
    }
    for (const each of open) reasons.set(each, reason);
  }
  return {
    weighed: weighed.map((each) =>
      reasons.has(each) ? { ...each, worth: 'no-attack', reason: reasons.get(each) } : each,
    ),
    log,
  };
}
