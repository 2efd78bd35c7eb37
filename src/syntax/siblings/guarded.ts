import { isCheck } from '../checks.ts';
import { type Edit, innermost } from '../edits.ts';
import { contains, type Fragment, LONGEST_FRAGMENT, spanOf, tokensIn, variablesOf } from '../outline.ts';
import { clausesOf } from '../tokens.ts';
import type { Clue } from './clue.ts';
import { freeNames, shapeOf } from './shape.ts';

const MOST_OPERATIONS = 2;
const LINES_AFTER = 15;
const LINES_BEFORE = 3;

/** The tokens of a check that the function's old conditions lack. */
export function newPartOf(guard: Fragment, { gone }: Edit): string[] {
  const old = new Set(gone.flatMap((each) => clausesOf(tokensIn(each))).map((clause) => clause.join(' ')));
  return clausesOf(tokensIn(guard))
    .filter((clause) => !old.has(clause.join(' ')))
    .flatMap((clause) => [...clause, '&&']);
}

function cluesOf(edit: Edit, guard: Fragment): Clue[] {
  const file = edit.file.after;
  const variables = variablesOf(file, guard.unit);
  const checked = freeNames(shapeOf(newPartOf(guard, edit), variables));
  const whole = spanOf(guard.node);
  const stops = isCheck(file, guard);
  const kept = guard.unit.fragments.filter(
    (each) =>
      !edit.fresh.includes(each) &&
      each.end - each.start <= LONGEST_FRAGMENT &&
      tokensIn(each).some((token) => checked.includes(token)),
  );
  const isProtected = (each: Fragment): boolean =>
    each.start >= guard.end &&
    each.line <= whole.endLine + LINES_AFTER &&
    (stops ? each.start >= whole.end : contains(whole, each));
  const operations = kept.filter(
    (each) => (each.role === 'call' || each.role === 'index') && isProtected(each),
  );
  const statement = kept.find((each) => each.role === 'statement' && isProtected(each));
  // A check of a result protects its makers' other callers too, whatever they do with it.
  const maker = kept.findLast(
    (each) =>
      stops &&
      each.role === 'statement' &&
      each.end <= whole.start &&
      each.endLine >= whole.line - LINES_BEFORE &&
      checked.some((name) => /^:?= /.test(each.text.split(name)[1]?.trimStart() ?? '')),
  );
  return [...innermost(operations).slice(0, MOST_OPERATIONS), statement, maker].flatMap((fragment) => {
    if (!fragment) return [];
    const shape = shapeOf(tokensIn(fragment), variables);
    const guarded = freeNames(shape).filter((name) => checked.includes(name));
    return guarded.length > 0 ? [{ edit, fragment, file, shape, guard, guarded }] : [];
  });
}

/** The operations that a function had before, and now reaches only past a new check. */
export function guardedClues(edit: Edit): Clue[] {
  if (!edit.before) return [];
  return edit.fresh
    .filter((each) => each.role === 'branch' || isCheck(edit.file.after, each))
    .flatMap((guard) => cluesOf(edit, guard));
}
