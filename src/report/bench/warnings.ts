import { whole } from './format.ts';
import type { ReportWarning } from './report.ts';

const MOST_OF_A_KIND = 5;

/** The first few warnings of one kind, and a count of the rest. An empty summary is no warning. */
export function warn(code: string, summaries: (string | undefined | false)[]): ReportWarning[] {
  const all = summaries.filter((summary): summary is string => Boolean(summary));
  const rest = all.length - MOST_OF_A_KIND;
  const shown =
    rest > 1
      ? [...all.slice(0, MOST_OF_A_KIND), `There are ${whole(rest)} more warnings of this kind.`]
      : all;
  return shown.map((summary) => ({ code, summary }));
}
