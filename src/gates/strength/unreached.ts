import { linesFrom, writtenLines } from '../../syntax/mutants/patched-file.ts';
import type { Lead } from '../../verdict/verdict.ts';
import type { PatchCode } from './patch-code.ts';
import type { Reach } from './reach.ts';

/** Adjacent lines of code that fare alike. */
export interface LineRun {
  reach: Reach;
  first: number;
  last: number;
}

export const placeOf = ({ reach, first, last }: LineRun): string =>
  `${reach.path}:${first}${last > first ? `-${last}` : ''}`;

/** Valid use cannot reach a refusal, so it is enough that some check does. */
export const isUnreached = ({ byValidUse, byAnyCheck, refuses }: Reach): boolean =>
  byValidUse === false && (!refuses || byAnyCheck === false);

export const isUnknown = ({ byValidUse, byAnyCheck, refuses }: Reach): boolean =>
  byAnyCheck === undefined || (byValidUse === undefined && !refuses);

/** Groups the chosen statements' lines. Only blanks, comments and braces may lie between those of one group. */
export function spansOf(code: PatchCode, reaches: Reach[], isChosen: (reach: Reach) => boolean): LineRun[] {
  const spans: LineRun[] = [];
  for (const file of code.values()) {
    const written = writtenLines(file);
    const lines = reaches
      .filter((reach) => reach.path === file.path)
      .flatMap((reach) => reach.written.map((line) => ({ reach, line })))
      .sort((a, b) => a.line - b.line);
    let open: LineRun | undefined;
    for (const { reach, line } of lines) {
      const isNext = open && linesFrom(open.last, line - open.last).every((between) => written.has(between));
      const faresAlike = open?.reach.byAnyCheck === reach.byAnyCheck && open?.reach.within === reach.within;
      if (!isChosen(reach)) open = undefined;
      else if (open && isNext && faresAlike) open.last = line;
      else {
        open = { reach, first: line, last: line };
        spans.push(open);
      }
    }
  }
  return spans;
}

export function unreachedLead(span: LineRun): Lead {
  const { reach, first, last } = span;
  const place = `${placeOf(span)}${reach.within ? `, in \`${reach.within}\`` : ''}`;
  const summary =
    reach.byAnyCheck === false
      ? `No check runs ${place}.`
      : `No valid use runs ${place}, so nothing shows that it keeps behavior.`;
  const lines = { line: first, ...(last > first && { endLine: last }) };
  return { kind: 'unreached-line', summary, file: reach.path, ...lines };
}
