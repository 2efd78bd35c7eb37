import { inert } from '../../report/inert.ts';
import type { Screen } from '../../report/paint.ts';
import { renderVerdict } from '../../report/terminal.ts';
import { locateStore, runFolder } from '../../store/store.ts';
import { isMachineFault, type KnownPatchResult, validate } from '../../verify/validate.ts';
import { EXIT } from '../exit-status.ts';
import type { FlagsOf } from '../options.ts';
import { printResult, shortPath } from '../output.ts';
import type { Context } from '../perform.ts';
import type * as usage from '../usage/verifying.ts';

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
  return surprises.every(isMachineFault) ? EXIT.inconclusive : EXIT.findings;
}

export const trialAsJson = ({ verdict, expect }: KnownPatchResult): object => ({
  name: verdict.patch.name,
  expect,
  outcome: verdict.outcome,
  run: verdict.run,
});

export async function run(
  file: string,
  { json, budget, ...options }: FlagsOf<typeof usage.validate>,
  { signal, progress }: Context,
): Promise<number> {
  const results = await validate({
    ...options,
    case: file,
    budgetMs: budget,
    onEvent: progress.onEvent,
    signal,
  });
  const valid = results.every(({ asExpected }) => asExpected);
  const result = { schema: 1, case: results[0]?.verdict.case, valid, patches: results.map(trialAsJson) };
  printResult(json, result, (screen) => ['', renderValidation(results, screen)]);
  return statusOfValidation(results);
}
