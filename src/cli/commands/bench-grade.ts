import { type GradeOptions, type Grading, grade } from '../../bench/grade.ts';
import { shellWord } from '../../ecosystems/projects/shell.ts';
import { count, listSome } from '../../gates/evidence.ts';
import { inert, inertJson, inertLines } from '../../report/inert.ts';
import { hang, type Screen, screenFor } from '../../report/paint.ts';
import { type Attempt, describeKey, isExcluded, STATUSES } from '../../store/bench/attempt.ts';
import { attemptsFile } from '../../store/bench/layout.ts';
import { EXIT } from '../exit-status.ts';
import type { Context } from '../perform.ts';

const MOST_NAMED = 20;

interface Flags extends Omit<GradeOptions, 'suite' | 'predictions' | 'grading'> {
  predictions?: string[];
  trustSetup?: boolean;
  retries?: number;
  budget?: number;
  inputs?: number;
  seed?: number;
  json?: boolean;
}

const tally = (attempts: Attempt[]): [string, number][] =>
  STATUSES.map((status) => [status, attempts.filter((attempt) => attempt.status === status).length]);

const asFlags = ({ trustSetup, budgetMs, inputs, seed }: GradeOptions['grading']): string =>
  [
    ...(trustSetup ? ['--trust-setup'] : []),
    ...(budgetMs === undefined ? [] : [`--budget ${budgetMs / 1000}s`]),
    ...(inputs === undefined ? [] : [`--inputs ${inputs}`]),
    `--seed ${seed}`,
  ].join(' ');

function renderGrading(grading: Grading, { out, countMissing }: Flags, screen: Screen): string {
  const { attempts, graded, regraded, intakes, refused, unattempted, stranded } = grading;
  const named = (names: string[], noun: string, remark: string): string[] =>
    names.length > 0
      ? hang('  ', inert(`${count(names.length, noun)}, ${remark}: ${listSome(names, MOST_NAMED)}`), screen)
      : [];
  const faults = attempts.filter(({ status }) => status === 'infrastructure');
  const causes = [...new Set(faults.flatMap(({ reason }) => reason ?? []))].slice(0, 3);
  const statuses = tally(attempts).filter(([, amount]) => amount > 0);
  const sections = [
    ...intakes.map(({ source, format, predictions, nullPatches, unknownIds, duplicates }) => [
      screen.paint('bold', inert(`${source} (${format}): ${count(predictions, 'prediction')}`)),
      ...named(nullPatches, 'null prediction', 'counted against the agent'),
      ...named(unknownIds, 'unknown id', 'left out'),
      ...named(duplicates, 'duplicate', 'of which the last stands'),
    ]),
    [
      ...named(
        unattempted,
        'case',
        `with no prediction, ${countMissing ? 'counted as `no-patch`' : 'in no rate without --count-missing'}`,
      ),
      ...named(stranded.map(describeKey), 'attempt', 'left as it was, since its case or its patch is gone'),
    ].map((line) => line.slice(2)),
    ...refused.map(({ case: id, problem }) => [
      screen.paint('red', inert(`Refused ${id}. Its attempts are left out as \`broken-case\`.`)),
      ...inertLines(problem).flatMap((line) => hang('  ', line, screen)),
    ]),
    faults.length === 0
      ? []
      : [
          screen.paint(
            'yellow',
            `${count(faults.length, 'attempt')} left out as \`infrastructure\`. Run this again to retry.`,
          ),
          ...causes.flatMap((cause) => hang('  ', inert(cause), screen)),
        ],
    [
      inert(
        `${attemptsFile(out)} has ${count(attempts.length, 'attempt')}: ${graded} new, and ${regraded} graded again.`,
      ),
      `  ${statuses.map(([status, amount]) => `${amount} ${status}`).join(', ')}`,
      inert(`Next: patchassay bench report ${shellWord(out)}`),
    ],
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
}

export async function run(suite: string, flags: Flags, { signal, progress }: Context): Promise<number> {
  const { predictions = [], trustSetup = false, retries = 2, seed = 1, budget, inputs } = flags;
  const grading = await grade({
    ...flags,
    suite,
    predictions,
    grading: { trustSetup, retries, seed, budgetMs: budget, inputs },
    signal,
    // A terminal shows the step that is running. A log gets one line for each attempt.
    onEvent: (event) => event.type === 'step-started' && progress.onEvent(event),
    // A forgotten flag would otherwise start hours of regrading without a word.
    onOtherSettings: (earlier) =>
      process.stderr.write(
        `Grading everything again, since the flags differ. They were: ${asFlags(earlier)}\n`,
      ),
    onAttempt(attempt, done, total) {
      progress.clear();
      process.stderr.write(
        `${inert(`[${done}/${total}] ${describeKey(attempt)}: ${attempt.outcome ?? attempt.status}`)}\n`,
      );
    },
  });
  progress.clear();
  const { attempts, stranded, ...rest } = grading;
  const summary = {
    schema: 1,
    attempts: attempts.length,
    statuses: Object.fromEntries(tally(attempts)),
    ...rest,
    stranded: stranded.map(describeKey),
  };
  process.stdout.write(
    flags.json
      ? `${inertJson(summary)}\n`
      : `\n${renderGrading(grading, flags, screenFor(process.stdout))}\n`,
  );
  if (grading.refused.length > 0) return EXIT.badInput;
  return attempts.some(({ status }) => isExcluded(status) && status !== 'leaked')
    ? EXIT.inconclusive
    : EXIT.clean;
}
