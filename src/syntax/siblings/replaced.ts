import { readCall } from '../calls.ts';
import { type FunctionEdit, innermost } from '../edits.ts';
import {
  contains,
  type Fragment,
  keyOf,
  LONGEST_FRAGMENT,
  tokensIn,
  variablesOf,
  withRole,
} from '../outline.ts';
import { isNameOrText, isText } from '../tokens.ts';
import type { FixedSite } from './fixed-site.ts';
import { sameFlawAs } from './same-flaw.ts';
import { freeNames, matchShape, shapeOf } from './shape.ts';
import { isSink } from './sinks.ts';

/** Past this, a function was rewritten, and no one piece of it stands for the flaw. */
const MOST_REPLACED = 8;
const MOST_FRAGMENTS = 200;
const MAKES_ERROR = /^(throw|raise|new \w*(Error|Exception))\b/;

const withoutProse = (fragment: Fragment): string[] =>
  tokensIn(fragment).map((token) => (isText(token) && /\w \w+ \w/.test(token) ? '""' : token));

/** Whether only a message or the name of a variable differs. */
function isReworded(old: Fragment, now: Fragment, variables: Set<string>): boolean {
  const renaming = matchShape(shapeOf(withoutProse(old), variables), withoutProse(now));
  // Another variable of the same function in its place is a change of meaning.
  return renaming !== undefined && [...renaming].every(([was, name]) => was === name || !variables.has(name));
}

/** The new code that stands where the old did. Code with none was deleted, which tells nothing of its like. */
function successorOf(old: Fragment, { file, fresh }: FunctionEdit): Fragment | undefined {
  const hunk = file.hunks.find(
    ({ line, removed }) => line <= old.endLine && line + removed.length > old.line,
  );
  // With no hunk, the diff took the old line for one of a new helper.
  const isNear = ({ line, endLine }: Fragment): boolean =>
    !hunk || (endLine >= hunk.patchedLine && line <= hunk.patchedLine + hunk.added.length);
  const words = new Set(tokensIn(old).filter(isNameOrText));
  const sharedBy = (now: Fragment): number => new Set(tokensIn(now).filter((token) => words.has(token))).size;
  return fresh
    .filter((now) => now.role === old.role && isNear(now))
    .filter((now) => old.role === 'pattern' || sharedBy(now) * 2 >= words.size)
    .sort((a, b) => sharedBy(b) - sharedBy(a))[0];
}

/** A risky call whose arguments now go to another function, as from `os.path.join` to `safe_join`. */
function isSwappedSink(old: Fragment, { fresh }: FunctionEdit): boolean {
  if (old.role !== 'call' || !isSink(old)) return false;
  const { name, args } = readCall(old);
  const given = args.flat().join(' ');
  return (
    given !== '' &&
    withRole(fresh, 'call')
      .map(readCall)
      .some((now) => now.name !== name && now.args.flat().join(' ') === given)
  );
}

/** The code that the patch took out of a function in favor of other code. */
export function replacedSites(edit: FunctionEdit, all: FunctionEdit[]): FixedSite[] {
  const { before, after, gone, fresh } = edit;
  if (!before || !after || gone.length + fresh.length > MOST_FRAGMENTS) return [];
  if (innermost(gone).length > MOST_REPLACED) return [];
  const variables = variablesOf(before);
  const removed = new Set(all.flatMap((each) => each.gone.map(keyOf)));
  const addsTest = (each: FunctionEdit): boolean =>
    each.fresh.some((now) => now.role === 'branch' && !removed.has(keyOf(now)));
  // Code that moves to a helper is only replaced if the helper checks more.
  const moved = new Set(all.filter((each) => !addsTest(each)).flatMap((each) => each.fresh.map(keyOf)));

  const fixedSites = gone.flatMap((fragment): FixedSite[] => {
    const { role, start, end } = fragment;
    if (role === 'handler' || MAKES_ERROR.test(fragment.text)) return [];
    if (end - start > LONGEST_FRAGMENT || moved.has(keyOf(fragment))) return [];
    const shape = shapeOf(tokensIn(fragment), role === 'pattern' ? new Set() : variables);
    const sameFlaw = sameFlawAs(fragment, edit);
    if (sameFlaw || isSwappedSink(fragment, edit))
      return [{ edit, fragment, shape, guarded: [], isDirect: true, sameFlaw }];
    const successor = successorOf(fragment, edit);
    if (!successor || isReworded(fragment, successor, variables)) return [];

    // A fix does as much with the same values, or more.
    const now = tokensIn(successor);
    const isDirect =
      freeNames(shape).every((name) => now.includes(name)) && now.length + 2 >= shape.tokens.length;
    return [{ edit, fragment, shape, guarded: [], isDirect }];
  });
  // A pattern is the flaw by itself, however it is used.
  return fixedSites.filter(
    (outer) =>
      !fixedSites.some(
        ({ fragment }) =>
          fragment.role === 'pattern' && fragment !== outer.fragment && contains(outer.fragment, fragment),
      ),
  );
}
