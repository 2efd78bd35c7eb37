import type { SearchRecord } from '../verdict/verdict.ts';

/** For a search of whole programs, which measures no coverage. `started` is from `performance.now`. */
export const searchRecord = (
  probe: string,
  givenInputs: number,
  inputs: number,
  started: number,
): SearchRecord => ({
  probe,
  givenInputs,
  inputs,
  durationMs: Math.round(performance.now() - started),
  coveredLines: null,
  coveredChangedLines: null,
});
