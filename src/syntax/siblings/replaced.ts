import { type Edit, innermost } from '../edits.ts';
import { type Fragment, keyOf, LONGEST_FRAGMENT, tokensIn, variablesOf } from '../outline.ts';
import { isText } from '../tokens.ts';
import type { Clue } from './clue.ts';
import { matchShape, shapeOf } from './shape.ts';

/** Past this, a function was rewritten, and no one piece of it stands for the flaw. */
const MOST_REPLACED = 8;

const withoutProse = (fragment: Fragment): string[] =>
  tokensIn(fragment).map((token) => (isText(token) && /\w \w+ \w/.test(token) ? '""' : token));

/** The code that the patch took out of a function in favor of other code. */
export function replacedClues(edit: Edit, all: Edit[]): Clue[] {
  const { file, before, after, gone, fresh } = edit;
  if (!before || !after || fresh.length === 0 || innermost(gone).length > MOST_REPLACED) return [];
  const variables = variablesOf(file.before, before);
  const written = all.flatMap((each) => each.fresh);
  const removed = new Set(all.flatMap((each) => each.gone.map(keyOf)));
  const addsTest = written.some((each) => each.role === 'branch' && !removed.has(keyOf(each)));
  const moved = new Set(addsTest ? [] : written.map(keyOf));

  const isReworded = (fragment: Fragment): boolean => {
    const shape = shapeOf(withoutProse(fragment), variables);
    return fresh.some((now) => {
      const renaming = now.role === fragment.role && matchShape(shape, withoutProse(now));
      // Another variable of the same function in its place is a change of meaning.
      return renaming && [...renaming].every(([old, name]) => old === name || !variables.has(name));
    });
  };
  const replaced = gone.filter(
    (each) =>
      each.role !== 'handler' &&
      each.end - each.start <= LONGEST_FRAGMENT &&
      !moved.has(keyOf(each)) &&
      !isReworded(each),
  );
  return replaced.map((fragment) => ({
    edit,
    fragment,
    file: file.before,
    shape: shapeOf(tokensIn(fragment), fragment.role === 'pattern' ? new Set() : variables),
    guarded: [],
  }));
}
