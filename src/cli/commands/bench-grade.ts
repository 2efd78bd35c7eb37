import { type GradeResult, grade } from '../../bench/grade.ts';
import { count } from '../../evidence/evidence.ts';
import { inert } from '../../report/inert.ts';
import { screenFor } from '../../report/paint.ts';
import { gradingStatus, named, printGrading, watchGrading } from '../grading.ts';
import type { FlagsOf } from '../options.ts';
import type { Context } from '../perform.ts';
import type * as usage from '../usage/bench.ts';

type BenchGradeFlags = FlagsOf<typeof usage.grade>;

function describeIntakes({ intakes, unattempted }: GradeResult, countMissing?: boolean): string[][] {
  const { paint } = screenFor(process.stdout);
  const fate = countMissing ? 'counted as `no-patch`' : 'in no rate without --count-missing';
  return [
    ...intakes.map(({ source, format, predictions, nullPatches, unknownIds, duplicates }) => [
      paint('bold', inert(`${source} (${format}): ${count(predictions, 'prediction')}`)),
      ...named('  ', nullPatches, 'null prediction', 'counted against the agent'),
      ...named('  ', unknownIds, 'unknown id', 'left out'),
      ...named('  ', duplicates, 'duplicate', 'of which the last stands'),
    ]),
    named('', unattempted, 'case', `with no prediction, ${fate}`),
  ];
}

export async function run(suite: string, flags: BenchGradeFlags, context: Context): Promise<number> {
  const { predictions = [], trustSetup = false, retries = 2, seed = 1, budget, inputs } = flags;
  const grading = await grade({
    ...flags,
    ...watchGrading(context),
    suite,
    predictions,
    grading: { trustSetup, retries, seed, budgetMs: budget, inputs },
  });
  context.progress.clear();
  printGrading(grading, { ...flags, sections: describeIntakes(grading, flags.countMissing) });
  return gradingStatus(grading);
}
