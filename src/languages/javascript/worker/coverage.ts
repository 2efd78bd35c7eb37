import fs from 'node:fs';
import { type Profiler, Session } from 'node:inspector';
import { pathToFileURL } from 'node:url';

// Taken now, since a probe may replace it.
const { readFileSync } = fs;
// Where a line's code starts, and where a branch can start in the middle of one.
const PLACES = /(?<=^[ \t]*)(?![\s/*})\]])|\b(?:return|throw|continue|break)\b|(?<=&&|\|\||\? )/gm;
// What V8 runs of these is compiled text, whose offsets name no line.
const COMPILED = /\.([cm]?tsx?|jsx)$/;

interface CoveredPlace {
  offset: number;
  name: string;
}

function findPlaces(file: string, index: number): CoveredPlace[] {
  const text = readFileSync(file, 'utf8');
  let [line, lineStart] = [1, 0];
  return Array.from(text.matchAll(PLACES), ({ index: offset }) => {
    for (
      let end = text.indexOf('\n', lineStart);
      end >= 0 && end < offset;
      end = text.indexOf('\n', lineStart)
    ) {
      [line, lineStart] = [line + 1, end + 1];
    }
    return { offset, name: `${index}:${line}:${offset - lineStart}` };
  });
}

function placesRun(places: CoveredPlace[], ranges: Profiler.CoverageRange[]): string[] {
  const hasRun = new Uint8Array((places.at(-1)?.offset ?? 0) + 1);
  // V8 lists an outer range before those inside it.
  for (const { startOffset, endOffset, count } of ranges)
    hasRun.fill(count > 0 ? 1 : 0, startOffset, endOffset);
  return places.filter(({ offset }) => hasRun[offset]).map(({ name }) => name);
}

/** Starts V8's block coverage. The function returned gives the places that ran since it was last called. */
export function startCoverage(files: string[]): () => string[] {
  if (files.length === 0) return () => [];
  const session = new Session();
  session.connect();
  session.post('Profiler.enable');
  session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  const indexes = new Map(
    files.flatMap((file, index) => [
      [file, index],
      [pathToFileURL(file).href, index],
    ]),
  );
  const places: CoveredPlace[][] = [];

  const read = ({ url, functions }: Profiler.ScriptCoverage): string[] => {
    const index = indexes.get(url.replace(/\?.*/, '')) ?? -1;
    const file = files[index];
    if (!file) return [];
    const ranges = functions.flatMap((each) => each.ranges);
    if (COMPILED.test(file)) {
      return ranges.filter(({ count }) => count > 0).map(({ startOffset }) => `${index}:0:${startOffset}`);
    }
    places[index] ??= findPlaces(file, index);
    return placesRun(places[index], ranges);
  };
  return () => {
    let covered: string[] = [];
    // A session in the same thread answers before `post` returns.
    session.post('Profiler.takePreciseCoverage', (_error, taken) => {
      covered = taken?.result.flatMap(read) ?? [];
    });
    return covered;
  };
}
