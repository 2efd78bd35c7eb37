import { unevenlyGraded } from '../file-warnings.ts';
import { clip, counted, percent, points, someOf } from '../format.ts';
import type { ReportWarning } from '../report.ts';
import { summarize } from '../summarize.ts';
import { warn } from '../warnings.ts';
import type { ComparedSide } from './choose.ts';
import type { Both, Contrast, SideFigures } from './comparison.ts';

/** The report's warnings that bear on a comparison too. */
const OF_A_SIDE = ['pooled-conditions', 'identical-repeats', 'identical-results'];
const OF_A_FILE = ['unfinished-grading', 'doubled-rows', 'torn-line'];

const leftOut = ({ excluded, allAttempts }: SideFigures): number => excluded / allAttempts;

function exclusions({ a, b, difference, heldOut }: Contrast): string | false {
  return (
    difference !== null &&
    // Added, since one side's missing attempts could all have passed and the other's all failed.
    leftOut(a) + leftOut(b) > Math.abs(difference) + 1e-12 &&
    `Exclusions exceed the difference${heldOut ? ' on the held-out cases' : ''}: ${percent(leftOut(a))} of ` +
      `A's attempts and ${percent(leftOut(b))} of B's were left out, and the two are ` +
      `${points(Math.abs(difference))} apart. What is missing could reverse the order.`
  );
}

function mixedGrading({ a, b }: Both<ComparedSide>, contrasts: Contrast[]): string | false {
  const uneven = unevenlyGraded(a.results.attempts.concat(b.results.attempts));
  const mixed = contrasts
    .flatMap((contrast) => contrast.byCase.map((row) => row.case))
    .filter((id) => uneven.has(id));
  return (
    mixed.length > 0 &&
    `In ${counted(mixed.length, 'case')}, the attempts met different checks or settings: ${someOf(mixed)}. ` +
      "A difference may be the grader's. Grade both sides with one suite."
  );
}

function confounded({ a: { contender: a }, b: { contender: b } }: Both<ComparedSide>): string | false {
  return (
    a.agent !== b.agent &&
    a.condition !== b.condition &&
    `Both the agent and the condition differ (${clip(a.condition)} and ${clip(b.condition)}), so a difference may come from either.`
  );
}

function inherited(sides: Both<ComparedSide>, pool: boolean): ReportWarning[] {
  return Object.entries(sides).flatMap(([key, { contender, results }]) => {
    const isFileTold = key === 'b' && contender.source === undefined;
    return summarize(results, { pool }).warnings.flatMap(({ code, summary }) => {
      if (OF_A_SIDE.includes(code)) return { code, summary: `${key.toUpperCase()}: ${summary}` };
      if (!OF_A_FILE.includes(code) || isFileTold) return [];
      return { code, summary: contender.source ? `${contender.source}: ${summary}` : summary };
    });
  });
}

/** What would mislead a reader of the comparison. */
export const comparisonWarnings = (
  sides: Both<ComparedSide>,
  contrasts: Contrast[],
  pool: boolean,
): ReportWarning[] => [
  ...warn({
    'exclusions-exceed-difference': contrasts.map(exclusions),
    'mixed-grading': mixedGrading(sides, contrasts),
    'different-conditions': confounded(sides),
  }),
  ...inherited(sides, pool),
];
