import { PatchRefusal } from './refusal.ts';
import { withoutEnding } from './text.ts';

/** Searches one file for runs of lines, whatever their line endings. */
export interface LineFinder {
  matchesAt(wanted: string[], start: number): boolean;
  findAll(wanted: string[]): number[];
}

// Real files need a few comparisons a line. The allowance keeps the time linear on any other.
const STEPS_PER_LINE = 200;
const LEAST_STEPS = 200_000;

export function lineFinder(lines: string[], name: string): LineFinder {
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
