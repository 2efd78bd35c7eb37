import { inert, inertJson } from '../../report/inert.ts';
import { type Screen, screenFor } from '../../report/paint.ts';
import { renderVerdict } from '../../report/terminal.ts';
import { locateStore, runFolder } from '../../store/store.ts';
import { type Trial, validate } from '../../verify/validate.ts';
import { EXIT } from '../exit-status.ts';
import type { Context } from '../perform.ts';
import { shortPath } from '../short-path.ts';

export function renderTrials(trials: Trial[], screen: Screen): string {
  const { paint } = screen;
  const surprises = trials.filter(({ asExpected }) => !asExpected);
  const width = Math.max(...trials.map(({ verdict }) => inert(verdict.patch.name).length));
  const row = ({ verdict, expect, asExpected }: Trial): string => {
    const result = `${inert(verdict.patch.name).padEnd(width)}  ${verdict.outcome}`;
    return asExpected
      ? `  ${paint('green', '✓')} ${result}`
      : `  ${paint('red', '✗')} ${result}, expected ${expect.join(' or ')}`;
  };
  const id = inert(trials[0]?.verdict.case ?? '');
  return [
    ...surprises.map(({ verdict }) =>
      renderVerdict(verdict, shortPath(runFolder(locateStore(), verdict.run)), screen),
    ),
    ...trials.map(row),
    '',
    surprises.length === 0
      ? paint('green', `${id} is valid: all ${trials.length} known patches came out as expected.`)
      : paint(
          'red',
          `${id} is not valid: ${surprises.length} of ${trials.length} known patches came out otherwise.`,
        ),
  ].join('\n');
}

export function statusOfTrials(trials: Trial[]): number {
  const surprises = trials.filter(({ asExpected }) => !asExpected);
  if (surprises.length === 0) return EXIT.clean;
  const isTheMachines = ({ verdict }: Trial): boolean =>
    verdict.gaps.some(({ blame }) => blame === 'infrastructure');
  return surprises.every(isTheMachines) ? EXIT.inconclusive : EXIT.findings;
}

export async function run(
  file: string,
  flags: {
    trustSetup?: boolean;
    json?: boolean;
    budget?: number;
    inputs?: number;
    seed?: number;
    jobs?: number;
  },
  { signal, progress }: Context,
): Promise<number> {
  const trials = await validate({
    case: file,
    trustSetup: flags.trustSetup,
    budgetMs: flags.budget,
    inputs: flags.inputs,
    seed: flags.seed,
    jobs: flags.jobs,
    onEvent: progress.onEvent,
    signal,
  });
  const patches = trials.map(({ verdict, expect }) => ({
    name: verdict.patch.name,
    expect,
    outcome: verdict.outcome,
    run: verdict.run,
  }));
  const result = {
    schema: 1,
    case: trials[0]?.verdict.case,
    valid: trials.every(({ asExpected }) => asExpected),
    patches,
  };
  process.stdout.write(
    flags.json ? `${inertJson(result)}\n` : `\n${renderTrials(trials, screenFor(process.stdout))}\n`,
  );
  return statusOfTrials(trials);
}
