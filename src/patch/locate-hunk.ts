import { contextAround, type DiffHunk, newLines, oldLines, PatchRefusal } from './file-patch.ts';
import { excerpt, withoutEnding } from './text.ts';

export const ALREADY_APPLIED = 'The patch seems to be already applied, or reversed.';

/** The index at which a hunk's old lines stand. `drift` is how far off the hunk before it was. */
export function locateHunk(hunk: DiffHunk, target: TargetFile, drift: number, label: string): number {
  const old = oldLines(hunk);
  const start =
    old.length === 0 ? placeInsertion(hunk, target, drift, label) : search(hunk, target, drift, label);
  if (repeatsEdgeAddition(hunk, target, start, start + old.length)) {
    throw new PatchRefusal(`${label} adds lines that are there. ${ALREADY_APPLIED}`);
  }
  return start;
}

function placeInsertion(hunk: DiffHunk, { lines }: TargetFile, drift: number, label: string): number {
  if (lines.length === 0) return 0;
  if (hunk.start !== undefined && hunk.start <= lines.length && drift === 0) return hunk.start;
  throw new PatchRefusal(`${label} has neither context nor a sound line number, so it cannot be placed.`);
}

function search(hunk: DiffHunk, target: TargetFile, drift: number, label: string): number {
  const old = oldLines(hunk);
  const stated = hunk.start === undefined ? [] : [hunk.start + drift, hunk.start];
  const direct = stated.find((start) => target.matchesAt(old, start));
  if (direct !== undefined) return direct;

  // As in git, the match nearest to the stated line wins.
  const [expected] = stated;
  const distance = (start: number) => (expected === undefined ? 0 : Math.abs(start - expected));
  const [best, second] = target.findAll(old).sort((a, b) => distance(a) - distance(b));
  if (best === undefined)
    throw new PatchRefusal(`${label} does not match. ${mismatch(hunk, target, expected)}`);
  if (second !== undefined && distance(second) === distance(best)) {
    throw new PatchRefusal(
      `${label} is ambiguous: it matches at lines ${best + 1} and ${second + 1}. Add context or a line number.`,
    );
  }
  // Otherwise a fix that is in place would be made again to code that looks the same.
  if (expected !== undefined && isAppliedAt(hunk, target, expected, best)) {
    throw new PatchRefusal(`${label} does not match. ${ALREADY_APPLIED}`);
  }
  return best;
}

function isAppliedAt(hunk: DiffHunk, target: TargetFile, expected: number, match: number): boolean {
  const fresh = newLines(hunk);
  const apart = Math.abs(match - expected) >= hunk.lines.length;
  return apart && contextAround(hunk).leading > 0 && target.matchesAt(fresh, expected);
}

/** Lines added at a file's start or end have context on one side, which still matches afterwards. */
function repeatsEdgeAddition(hunk: DiffHunk, target: TargetFile, start: number, end: number): boolean {
  const { leading, trailing } = contextAround(hunk);
  const fresh = newLines(hunk);
  if (fresh.length <= end - start) return false;
  if (leading > 0 && trailing === 0) return end < target.lines.length && target.matchesAt(fresh, start);
  return leading === 0 && trailing > 0 && start > 0 && target.matchesAt(fresh, end - fresh.length);
}

function mismatch(hunk: DiffHunk, target: TargetFile, expected: number | undefined): string {
  if (target.findAll(newLines(hunk)).length > 0) return ALREADY_APPLIED;
  const old = oldLines(hunk);
  const start = target.findAll(old.slice(0, 2))[0] ?? expected ?? 0;
  const differs = old.findIndex((_, i) => !target.matchesAt(old.slice(i, i + 1), start + i));
  const wanted = excerpt(old[differs] ?? '');
  const found = target.lines[start + differs];
  if (found === undefined) return `It expects ${wanted} past the end of the file.`;
  return `It expects ${wanted} at line ${start + differs + 1}, where the file has ${excerpt(found)}.`;
}

/** A file that is searched for runs of lines, whatever their line endings. */
interface TargetFile {
  lines: string[];
  matchesAt(wanted: string[], start: number): boolean;
  findAll(wanted: string[]): number[];
}

// Real files need a few comparisons a line. The allowance keeps the time linear on any other.
const STEPS_PER_LINE = 200;
const LEAST_STEPS = 200_000;

export function targetFile(lines: string[], name: string): TargetFile {
  const texts = lines.map(withoutEnding);
  let stepsLeft = LEAST_STEPS + STEPS_PER_LINE * lines.length;
  let places: Map<string, number[]> | undefined;

  const textsMatchAt = (wanted: string[], start: number) =>
    wanted.every((text, i) => {
      if (--stepsLeft < 0) {
        throw new PatchRefusal(`${name} is too repetitive to search for hunks. Correct their line numbers.`);
      }
      return texts[start + i] === text;
    });

  return {
    lines,
    matchesAt: (wanted, start) =>
      start >= 0 && start <= texts.length && textsMatchAt(wanted.map(withoutEnding), start),
    findAll(wanted) {
      places ??= placesOf(texts);
      const wantedTexts = wanted.map(withoutEnding);
      const options = wantedTexts.map((text) => places?.get(text) ?? []);
      const rarest = options.reduce(
        (best, at, i) => (at.length < (options[best]?.length ?? 0) ? i : best),
        0,
      );
      return (options[rarest] ?? []).map((at) => at - rarest).filter((at) => textsMatchAt(wantedTexts, at));
    },
  };
}

function placesOf(texts: string[]): Map<string, number[]> {
  const places = new Map<string, number[]>();
  texts.forEach((text, index) => {
    const known = places.get(text);
    if (known) known.push(index);
    else places.set(text, [index]);
  });
  return places;
}
