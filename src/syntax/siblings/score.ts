import { codeOf, type Fragment, type Outline } from '../outline.ts';
import { isName, isText, tokensOf } from '../tokens.ts';
import type { Site } from './search.ts';

const NEARBY_CHARACTERS = 300;

/** The names and literals around a fragment, in its own function. */
function surroundings(file: Outline, { start, end, unit, ...lines }: Fragment): Set<string> {
  const before = { ...lines, start: Math.max(unit.start, start - NEARBY_CHARACTERS), end: start };
  const after = { ...lines, start: end, end: Math.min(unit.end, end + NEARBY_CHARACTERS) };
  const tokens = tokensOf(`${codeOf(file, before)} ${codeOf(file, after)}`);
  return new Set(tokens.filter((token) => isName(token) || isText(token)));
}

function likeness(one: Set<string>, other: Set<string>): number {
  const shared = [...one].filter((token) => other.has(token)).length;
  return shared / Math.max(1, Math.min(one.size, other.size));
}

export const LEAST_SCORE = 5;

/** How much speaks for a site. `rivals` is how often its shape occurs: the commoner, the less it means. */
export function scoreOf({ clue, file, fragment, renaming, isSameShape }: Site, rivals: number): number {
  const { anchors, tokens } = clue.shape;
  const sameNames = [...renaming].filter(([own, name]) => own === name).length;
  const substance = isSameShape ? Math.min(3, anchors.length * 0.75 + tokens.length / 10) : 1.5;
  const naming = renaming.size === 0 ? 1 : (1.5 * sameNames) / renaming.size;
  const context = 3 * likeness(surroundings(clue.file, clue.fragment), surroundings(file, fragment));
  return (
    substance +
    naming +
    context +
    Number(file.path === clue.file.path) -
    Math.log2(Math.max(1, rivals)) * 0.75
  );
}
