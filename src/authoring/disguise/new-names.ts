import { createHash } from 'node:crypto';
import { upperFirst } from 'es-toolkit/string';
import type { Role } from './definitions.ts';
import type { NameToDisguise } from './survey.ts';
import { SYNONYMS } from './synonyms.ts';

/** Added to a name with no word that has a synonym, or whose new form is taken. */
const ENDINGS: Record<Role, string[]> = {
  type: ['unit', 'type', 'model', 'core'],
  function: ['op', 'step', 'routine', 'action'],
  member: ['val', 'value', 'item', 'slot'],
  local: ['val', 'value', 'item', 'var'],
};

const PART = /[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g;
/** Runners find a test class by its ending. No synonym is listed for these words, nor for `test` at the start. */
const RUNNER_ENDING = /(?<=.)(Tests?|TestCase|IT)$/;

const rotate = (items: string[], ...seeds: (string | number)[]): string[] => {
  const at = createHash('sha256').update(seeds.join(' ')).digest().readUInt32BE() % (items.length || 1);
  return [...items.slice(at), ...items.slice(0, at)];
};

function inCaseOf(model: string, word: string): string {
  if (model === model.toUpperCase()) return word.toUpperCase();
  return /^[A-Z]/.test(model) ? upperFirst(word) : word;
}

function plural(word: string): string {
  if (/[^aeiou]y$/.test(word)) return `${word.slice(0, -1)}ies`;
  return /(s|x|ch|sh)$/.test(word) ? `${word}es` : `${word}s`;
}

/** A word gets the same synonym in every name, so names that belonged together still do. */
function synonym(part: string, seed: number): string {
  const word = part.toLowerCase();
  const stem = [word, word.replace(/ies$/, 'y'), word.replace(/s$/, '')].find((form) => SYNONYMS.has(form));
  const [other] = rotate(SYNONYMS.get(stem ?? '') ?? [], seed, stem ?? '');
  return other ? inCaseOf(part, stem === word ? other : plural(other)) : part;
}

function withEnding(name: string, ending: string, { language }: NameToDisguise): string {
  const [, stem = '', rest = ''] = /^(.*?)(_*)$/.exec(name) ?? [];
  if (stem === stem.toUpperCase()) return `${stem}_${ending.toUpperCase()}${rest}`;
  const isSnake = /[^_]_/.test(stem) || (!/[A-Z]/.test(stem) && ['python', 'rust', 'c'].includes(language));
  return isSnake ? `${stem}_${ending}${rest}` : `${stem}${upperFirst(ending)}${rest}`;
}

/** New names for one, the best first. Each has its casing, and so is exported in Go only if it was. */
export function proposals(candidate: NameToDisguise, seed: number): string[] {
  const { name, role } = candidate;
  const last = RUNNER_ENDING.exec(name)?.[0] ?? '';
  const stem = name.slice(0, name.length - last.length).replace(PART, (part) => synonym(part, seed));
  const longer = rotate(ENDINGS[role], seed, name).map((ending) => withEnding(stem, ending, candidate));
  return [stem, ...longer].map((each) => each + last).filter((each) => each !== name);
}

/** Gives each name its first proposal that is free. A name with none is left out. */
export function chooseNames(
  candidates: NameToDisguise[],
  seed: number,
  isTaken: (name: string) => boolean,
): Map<string, string> {
  const renames = new Map<string, string>();
  const given = new Set<string>();
  for (const candidate of candidates) {
    const fresh = proposals(candidate, seed).find((name) => !isTaken(name) && !given.has(name));
    if (!fresh) continue;
    given.add(fresh);
    renames.set(candidate.name, fresh);
  }
  return renames;
}
