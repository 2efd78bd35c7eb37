const LONGEST_UNIT = 512;
const FEWEST_UNITS = 3;
const SHORTEST_RUN = 4;
/** A run that is shorter than a thousandth of the text may lie between two of these. */
const PLACES_TRIED = 1024;

/** A stretch of text that is one unit, `count` times over. */
export interface RepeatedUnit {
  start: number;
  unit: number;
  count: number;
}

export const lengthOf = ({ unit, count }: RepeatedUnit): number => unit * count;

function runAround(text: string, at: number, unit: number): RepeatedUnit {
  let [start, end] = [at, at];
  while (start > 0 && start - 1 + unit < text.length && text[start - 1] === text[start - 1 + unit]) start--;
  while (end + unit < text.length && text[end] === text[end + unit]) end++;
  return { start, unit, count: Math.floor((end - start) / unit) + 1 };
}

function longestRunAround(text: string, at: number): RepeatedUnit | undefined {
  let best: RepeatedUnit | undefined;
  for (let unit = 1; unit <= LONGEST_UNIT && at + unit < text.length; unit++) {
    // That would only find the same run again.
    if (best && unit % best.unit === 0 && unit * 2 <= lengthOf(best)) continue;
    const run = runAround(text, at, unit);
    const isRun = run.count >= FEWEST_UNITS && lengthOf(run) >= SHORTEST_RUN;
    if (isRun && (!best || lengthOf(run) > lengthOf(best))) best = run;
  }
  return best;
}

/** The runs of a text, the longest first. None overlaps another. */
export function findRuns(text: string): RepeatedUnit[] {
  const runs: RepeatedUnit[] = [];
  const step = Math.ceil(text.length / PLACES_TRIED);
  for (let at = 0, taken = 0; at < text.length; at = Math.max(at + step, taken)) {
    const run = longestRunAround(text, at);
    if (!run) continue;
    const shared = Math.max(0, Math.ceil((taken - run.start) / run.unit));
    const own = { ...run, start: run.start + shared * run.unit, count: run.count - shared };
    if (own.count < FEWEST_UNITS) continue;
    runs.push(own);
    taken = own.start + lengthOf(own);
  }
  return runs.sort((a, b) => lengthOf(b) - lengthOf(a));
}
