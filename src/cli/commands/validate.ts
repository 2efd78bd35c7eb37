import { inert, inertJson } from '../../report/inert.ts';
import { type Screen, screenFor } from '../../report/paint.ts';
import { renderVerdict } from '../../report/terminal.ts';
import { locateStore, runFolder } from '../../store/store.ts';
import { type KnownPatchResult, validate } from '../../verify/validate.ts';
import { EXIT } from '../exit-status.ts';
import type { Context } from '../perform.ts';
import { shortPath } from '../short-path.ts';

export function renderValidation(results: KnownPatchResult[], screen: Screen): string {
  const { paint } = screen;
  const surprises = results.filter(({ asExpected }) => !asExpected);
  const width = Math.max(...results.map(({ verdict }) => inert(verdict.patch.name).length));
  const row = ({ verdict, expect, asExpected }: KnownPatchResult): string => {
    const result = `${inert(verdict.patch.name).padEnd(width)}  ${verdict.outcome}`;
    return asExpected
      ? `  ${paint('green', '✓')} ${result}`
      : `  ${paint('red', '✗')} ${result}, expected ${expect.join(' or ')}`;
  };
  const id = inert(results[0]?.verdict.case ?? '');
  return [
    ...surprises.map(({ verdict }) =>
      renderVerdict(verdict, shortPath(runFolder(locateStore(), verdict.run)), screen),
    ),
    ...results.map(row),
    '',
    surprises.length === 0
      ? paint('green', `${id} is valid: all ${results.length} known patches came out as expected.`)
      : paint(
          'red',
          `${id} is not valid: ${surprises.length} of ${results.length} known patches came out otherwise.`,
        ),
  ].join('\n');
}

export function statusOfValidation(results: KnownPatchResult[]): number {
  const surprises = results.filter(({ asExpected }) => !asExpected);
  if (surprises.length === 0) return EXIT.clean;
  const isTheMachines = ({ verdict }: KnownPatchResult): boolean =>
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
  const results = await validate({
    case: file,
    trustSetup: flags.trustSetup,
    budgetMs: flags.budget,
    inputs: flags.inputs,
    seed: flags.seed,
    jobs: flags.jobs,
    onEvent: progress.onEvent,
    signal,
  });
  const patches = results.map(({ verdict, expect }) => ({
    name: verdict.patch.name,
    expect,
    outcome: verdict.outcome,
    run: verdict.run,
  }));
  const result = {
    schema: 1,
    case: results[0]?.verdict.case,
    valid: results.every(({ asExpected }) => asExpected),
    patches,
  };
  process.stdout.write(
    flags.json ? `${inertJson(result)}\n` : `\n${renderValidation(results, screenFor(process.stdout))}\n`,
  );
  return statusOfValidation(results);
}
