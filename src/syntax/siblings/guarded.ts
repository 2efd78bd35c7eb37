import { isCheck } from '../checks.ts';
import { type FunctionEdit, innermost, newClausesOf } from '../edits.ts';
import { contains, type Fragment, LONGEST_FRAGMENT, spanOf, tokensIn, variablesOf } from '../outline.ts';
import { valuesIn } from '../tokens.ts';
import type { FixedSite } from './fixed-site.ts';
import { freeNames, shapeOf } from './shape.ts';
import { asksPermission } from './sinks.ts';

const MOST_GUARDS = 10;
const MOST_OPERATIONS = 2;
const LINES_AFTER = 25;
const LINES_BEFORE = 3;

function assignedBy(tokens: string[]): string[] {
  const sign = tokens.findIndex((token) => /^:?=$/.test(token));
  return sign < 0 ? [] : valuesIn(tokens.slice(0, sign));
}

/** Such as `name = basename(name)`. */
function isCleaning(fragment: Fragment): boolean {
  const [name = '', sign, ...rest] = tokensIn(fragment);
  return fragment.role === 'statement' && sign === '=' && rest.includes(name) && rest.includes('(');
}

function sitesBehind(edit: FunctionEdit, guard: Fragment): FixedSite[] {
  const variables = variablesOf(guard.unit);
  // Go tests `err` after most calls, which says nothing of any one of them.
  const values = newClausesOf([guard], edit)
    .flatMap(valuesIn)
    .filter((value) => value !== 'err');
  if (values.length === 0 && !asksPermission(guard)) return [];
  const whole = guard.role === 'branch' ? spanOf(guard.node) : guard;
  const stops = guard.role !== 'branch' || isCheck(guard);
  const isChecked = (value: string): boolean => values.some((each) => `${value}.`.startsWith(`${each}.`));
  const usesChecked = (each: Fragment): boolean => valuesIn(tokensIn(each)).some(isChecked);

  const kept = guard.unit.fragments.filter(
    (each) =>
      each.endLine >= whole.line - LINES_BEFORE &&
      each.line <= whole.endLine + LINES_AFTER &&
      each.end - each.start <= LONGEST_FRAGMENT &&
      !edit.fresh.includes(each),
  );
  const behind = kept.filter((each) =>
    stops ? each.start >= whole.end : each.start >= guard.end && contains(whole, each),
  );
  const users = stops && asksPermission(guard) ? behind : behind.filter(usesChecked);
  const operations = innermost(users.filter(({ role }) => role === 'call' || role === 'index'));
  const last = stops
    ? kept.findLast(({ role, end }) => role === 'statement' && end <= whole.start)
    : undefined;
  // Where a result is checked, whoever else makes it needs the check, whatever they do with it.
  const maker = last && assignedBy(tokensIn(last)).some(isChecked) ? last : undefined;
  const direct = [
    ...operations.slice(0, MOST_OPERATIONS),
    users.find(({ role }) => role === 'statement'),
    maker,
  ];

  // A check of state protects code that never names that state, so its neighbors lead to a twin function.
  return [...new Set([...direct, stops ? behind[0] : undefined, last])].flatMap((fragment) => {
    if (!fragment) return [];
    const shape = shapeOf(tokensIn(fragment), variables);
    const guarded = freeNames(shape).filter((name) => values.some((value) => value.split('.')[0] === name));
    return [{ edit, fragment, shape, guard, guarded, isDirect: direct.includes(fragment) }];
  });
}

/** The operations that a function had before, and now reaches only past a new check. */
export function guardedSites(edit: FunctionEdit): FixedSite[] {
  if (!edit.before) return [];
  return edit.fresh
    .filter((each) => each.role === 'branch' || isCheck(each) || (edit.gone.length === 0 && isCleaning(each)))
    .slice(0, MOST_GUARDS)
    .flatMap((guard) => sitesBehind(edit, guard));
}
