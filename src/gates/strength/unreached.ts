import { functionAround, linesFrom } from '../../syntax/mutants/source.ts';
import type { Lead } from '../../verdict/verdict.ts';
import type { Reach } from './reach.ts';

/** Adjacent lines of code that fare alike. */
export interface Span {
  reach: Reach;
  first: number;
  last: number;
}

export const placeOf = ({ reach, first, last }: Span): string =>
  `${reach.source.path}:${first}${last > first ? `-${last}` : ''}`;

/** Valid use cannot reach a refusal, so it is enough that some check does. */
export const isUnreached = ({ byValidUse, byAnyCheck, refuses }: Reach): boolean =>
  byValidUse === false && (!refuses || byAnyCheck === false);

export const isUnknown = ({ byValidUse, byAnyCheck, refuses }: Reach): boolean =>
  byAnyCheck === undefined || (byValidUse === undefined && !refuses);

/** Groups the chosen statements' lines. Only blanks, comments and braces may lie between those of one group. */
export function spansOf(reaches: Reach[], isChosen: (reach: Reach) => boolean): Span[] {
  const spans: Span[] = [];
  for (const source of new Set(reaches.map((reach) => reach.source))) {
    const lines = reaches
      .filter((reach) => reach.source === source)
      .flatMap((reach) => reach.written.map((line) => ({ reach, line })))
      .sort((a, b) => a.line - b.line);
    let open: Span | undefined;
    for (const { reach, line } of lines) {
      const isNext =
        open && linesFrom(open.last, line - open.last).every((between) => source.written.has(between));
      if (!isChosen(reach)) open = undefined;
      else if (open && isNext && open.reach.byAnyCheck === reach.byAnyCheck) open.last = line;
      else {
        open = { reach, first: line, last: line };
        spans.push(open);
      }
    }
  }
  return spans;
}

export function unreachedLead(span: Span): Lead {
  const { reach, first, last } = span;
  const within = functionAround(reach.source.root, first, last);
  const place = `${placeOf(span)}${within ? `, in \`${within.slice(0, 80)}\`` : ''}`;
  const summary =
    reach.byAnyCheck === false
      ? `No check runs ${place}.`
      : `No valid use runs ${place}, so nothing shows that it keeps behavior.`;
  return { kind: 'unreached-line', summary, file: reach.source.path, line: first };
}
