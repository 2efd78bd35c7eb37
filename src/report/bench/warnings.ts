import { compact } from 'es-toolkit/array';
import { inert } from '../inert.ts';
import { hang, type Screen } from '../paint.ts';
import { whole } from './format.ts';
import type { ReportWarning } from './report.ts';

const MOST_OF_A_KIND = 5;

type MaybeWarning = string | false | undefined;

/** The first few warnings of each code, and a count of the rest. An empty summary is no warning. */
export const warn = (byCode: Record<string, MaybeWarning | MaybeWarning[]>): ReportWarning[] =>
  Object.entries(byCode).flatMap(([code, summaries]) => {
    const all = compact([summaries].flat());
    const rest = all.length - MOST_OF_A_KIND;
    if (rest > 1) all.splice(MOST_OF_A_KIND, rest, `There are ${whole(rest)} more warnings of this kind.`);
    return all.map((summary) => ({ code, summary }));
  });

/** Wrapping could bring `::` to the start of a line, so each line is made inert afterwards too. */
export const warningLines = (warnings: ReportWarning[], screen: Screen): string[] =>
  warnings
    .flatMap(({ summary }) => hang('Warning: ', inert(summary), screen))
    .map((line) => inert(line).replace(/^Warning:/, screen.paint('yellow', 'Warning:')));
