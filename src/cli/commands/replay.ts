import { inert } from '../../report/inert.ts';
import { hang, type Screen } from '../../report/paint.ts';
import { quote } from '../../report/terminal.ts';
import { openRun } from '../../store/runs.ts';
import { locateStore } from '../../store/store.ts';
import { type RegressionTest, writeRegressionTest } from '../../verify/regression/write-test.ts';
import { type Replayed, replay } from '../../verify/replay.ts';
import { EXIT } from '../exit-status.ts';
import { printResult, remark } from '../output.ts';
import type { Context } from '../perform.ts';

function render(
  { number, finding, showsAgain, gaps, log }: Replayed,
  isNewLog: boolean,
  screen: Screen,
): string {
  const headline = showsAgain
    ? screen.paint('red', `Finding ${number} shows again.`)
    : screen.paint('yellow', `Finding ${number} did not show again.`);
  return [
    '',
    ...quote(isNewLog ? log : undefined, '', screen),
    ...(isNewLog && log ? [''] : []),
    screen.paint('bold', headline),
    ...hang('  ', `${finding.kind}: ${inert(finding.summary)}`, screen),
    ...(showsAgain
      ? []
      : gaps.flatMap(({ code, summary }) => hang('  - ', `${code}: ${inert(summary)}`, screen))),
  ].join('\n');
}

function printTest({ file, leftOut }: RegressionTest): number {
  for (const { number, why } of leftOut) remark(`Finding ${number} was left out: ${why}`);
  if (!file) {
    remark('There is no test to print.');
    return EXIT.inconclusive;
  }
  process.stdout.write(file.text);
  remark(
    `Save this as ${file.name}. It fails on this run's patch. It has no sandbox, so read it before you run it.`,
  );
  return EXIT.clean;
}

export async function run(
  id: string,
  flags: { finding?: number; json?: boolean; asTest?: boolean },
  { signal, progress }: Context,
): Promise<number> {
  const store = locateStore();
  const stored = await openRun(store, id);
  const options = { store, finding: flags.finding, onEvent: progress.onEvent, signal };
  if (flags.asTest) return printTest(await writeRegressionTest(stored, options).finally(progress.clear));
  const results = await replay(stored, options);
  progress.clear();
  const runId = stored.verdict.run;
  if (results.length === 0) {
    remark(`Run ${runId} has no findings to replay.`);
    return EXIT.clean;
  }
  for (const [index, result] of results.entries()) {
    const { number, finding, showsAgain, gaps } = result;
    const line = { schema: 1, run: runId, finding: number, kind: finding.kind, showsAgain, gaps };
    printResult(flags.json, line, (screen) => render(result, result.log !== results[index - 1]?.log, screen));
  }
  return results.every(({ showsAgain }) => showsAgain) ? EXIT.findings : EXIT.inconclusive;
}
