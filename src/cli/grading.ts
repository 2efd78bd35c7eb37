import type { BenchObservers, GradingSummary } from '../bench/catch-up.ts';
import { count, listSome } from '../evidence/evidence.ts';
import { shellWord } from '../languages/common/shell.ts';
import { inert, inertLines } from '../report/inert.ts';
import { hang, type Screen, screenFor } from '../report/paint.ts';
import { type Attempt, describeKey, isExcluded, STATUSES } from '../store/bench/attempt.ts';
import { attemptsFile } from '../store/bench/layout.ts';
import type { BenchManifest } from '../store/bench/manifest.ts';
import { EXIT } from './exit-status.ts';
import { printResult, remark } from './output.ts';
import type { Context } from './perform.ts';

const MOST_NAMED = 20;

const tally = (attempts: Attempt[]): [string, number][] =>
  STATUSES.map((status) => [status, attempts.filter((attempt) => attempt.status === status).length]);

const asFlags = ({ trustSetup, budgetMs, inputs, seed }: BenchManifest['grading']): string =>
  [
    ...(trustSetup ? ['--trust-setup'] : []),
    ...(budgetMs === undefined ? [] : [`--budget ${budgetMs / 1000}s`]),
    ...(inputs === undefined ? [] : [`--inputs ${inputs}`]),
    `--seed ${seed}`,
  ].join(' ');

export const named = (indent: string, names: string[], noun: string, remark: string): string[] =>
  names.length > 0
    ? hang(
        indent,
        inert(`${count(names.length, noun)}, ${remark}: ${listSome(names, MOST_NAMED)}`),
        screenFor(process.stdout),
      )
    : [];

/** A terminal shows the step that is running. A log gets one line for each attempt. */
export const watchGrading = ({
  signal,
  progress,
}: Context): BenchObservers & { onNews(news: string): void } => ({
  signal,
  onNews(news) {
    progress.clear();
    remark(news);
  },
  onEvent: (event) => event.type === 'step-started' && progress.onEvent(event),
  // A forgotten flag would otherwise start hours of regrading without a word.
  onOtherSettings: (earlier) =>
    remark(`Grading everything again, since the flags differ. They were: ${asFlags(earlier)}`),
  onAttempt(attempt, done, total) {
    progress.clear();
    remark(`[${done}/${total}] ${describeKey(attempt)}: ${attempt.outcome ?? attempt.status}`);
  },
});

function summarize(
  { attempts, graded, regraded, refused, stranded, damaged }: GradingSummary,
  out: string,
  screen: Screen,
): string[][] {
  const faults = attempts.filter(({ status }) => status === 'infrastructure');
  const refusedIds = new Set(refused.map((each) => each.case));
  const unfit = attempts.filter(
    (attempt) => attempt.status === 'broken-case' && !refusedIds.has(attempt.case),
  );
  const leftOut = (some: Attempt[], remark: string): string[] => {
    const causes = [...new Set(some.flatMap(({ reason }) => reason ?? []))].slice(0, 3);
    const head = screen.paint('yellow', `${count(some.length, 'attempt')} left out as ${remark}`);
    return some.length > 0 ? [head, ...causes.flatMap((cause) => hang('  ', inert(cause), screen))] : [];
  };
  const statuses = tally(attempts).filter(([, amount]) => amount > 0);
  return [
    named(
      '',
      stranded.map(describeKey),
      'attempt',
      'not graded again, for want of a case, a patch or an agent to make one',
    ),
    named('', damaged, 'damaged patch file', 'not graded. Give the same --predictions again to restore them'),
    ...refused.map(({ case: id, problem }) => [
      screen.paint('red', inert(`Refused ${id}. Its attempts are left out as \`broken-case\`.`)),
      ...inertLines(problem).flatMap((line) => hang('  ', line, screen)),
    ]),
    leftOut(unfit, '`broken-case`.'),
    leftOut(faults, '`infrastructure`. Run this again to retry.'),
    [
      inert(
        `${attemptsFile(out)} has ${count(attempts.length, 'attempt')}: ${graded} new, and ${regraded} graded again.`,
      ),
      ...(statuses.length > 0
        ? [`  ${statuses.map(([status, amount]) => `${amount} ${status}`).join(', ')}`]
        : []),
      ...(statuses.length > 0 ? [inert(`Next: patchassay bench report ${shellWord(out)}`)] : []),
    ],
  ];
}

/** The JSON has every field of `result`. The text starts with the command's own `sections`. */
export function printGrading<Result extends GradingSummary>(
  result: Result,
  { out, json, sections }: { out: string; json?: boolean; sections: string[][] },
): void {
  const { attempts, stranded, ...rest } = result;
  const counts = { attempts: attempts.length, statuses: Object.fromEntries(tally(attempts)) };
  printResult(json, { schema: 1, ...counts, ...rest, stranded: stranded.map(describeKey) }, (screen) =>
    [...sections, ...summarize(result, out, screen)].flatMap((lines) =>
      lines.length > 0 ? ['', ...lines] : [],
    ),
  );
}

export function gradingStatus({ refused, attempts, damaged }: GradingSummary): number {
  if (refused.length > 0) return EXIT.badInput;
  return damaged.length > 0 || attempts.some(({ status }) => isExcluded(status) && status !== 'leaked')
    ? EXIT.inconclusive
    : EXIT.clean;
}
