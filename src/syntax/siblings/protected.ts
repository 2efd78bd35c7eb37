import { readCall } from '../calls.ts';
import { isCheck } from '../checks.ts';
import { type FunctionEdit, newClausesOf } from '../edits.ts';
import { clausesIn, type Fragment, tokensInUnit, variablesOf, withRole } from '../outline.ts';
import { isName, isText, valuesIn } from '../tokens.ts';
import type { Sibling } from './search.ts';
import { matchShape, shapeOf } from './shape.ts';
import { asksPermission } from './sinks.ts';

const ABSENCE = /^(!|not|NULL|nullptr|null|nil|None|undefined)$/;

/** What a test is about, whatever its variables are called and whichever way round it is written. */
function marksOf(clause: string[], variables: Set<string>): string[] {
  const { anchors } = shapeOf(clause, variables);
  if (clause.some((token) => /^[<>]=?$/.test(token))) return [...anchors, 'a bound'];
  const isOfValue =
    !clause.includes('(') && (clause.length === 1 || clause.some((token) => ABSENCE.test(token)));
  return isOfValue && anchors.length === 0 ? ['an absence'] : anchors;
}

const callsIn = (fragments: Fragment[]): string[] =>
  withRole(fragments, 'call').map((call) => readCall(call).name);

/** The functions that the patch newly calls in a function. */
function newCallsOf({ before, fresh }: FunctionEdit): string[] {
  const old = new Set(before ? tokensInUnit(before) : []);
  return callsIn(fresh).filter(
    (name) => isName(name) && !old.has(name) && !/Error|Exception|^Err/.test(name),
  );
}

const testsIn = (fragments: Fragment[]): Fragment[] =>
  fragments.filter((each) => each.role === 'branch' || isCheck(each));

/** Whether the site's function tests what one clause of the patch tests. */
function hasTest({ fixed, fragment, renaming }: Sibling, wanted: string[], ofPatch: Set<string>): boolean {
  const variables = variablesOf(fragment.unit);
  const marks = marksOf(wanted, ofPatch);
  const subjects = valuesIn(wanted)
    .map((value) => value.split('.')[0] ?? '')
    .map((name) => renaming.get(name) ?? name);
  const shape = shapeOf(wanted, ofPatch);
  return testsIn(fragment.unit.fragments)
    .filter((each) => each !== fragment || fixed.guard)
    .flatMap(clausesIn)
    .some((clause) => {
      if (shape.anchors.length > 0 && matchShape(shape, clause)) return true;
      const shared = marksOf(clause, variables).filter((mark) => marks.includes(mark));
      if (shared.some(isText)) return true;
      return (
        shared.length * 2 >= Math.max(1, marks.length) && clause.some((token) => subjects.includes(token))
      );
    });
}

/** Whether the site's function already does what the patch does. */
export function isProtected(site: Sibling, all: FunctionEdit[]): boolean {
  const { edit, guard } = site.fixed;
  const { unit } = site.fragment;
  if (asksPermission(guard) && testsIn(unit.fragments).some(asksPermission)) return true;
  const newCalls = newCallsOf(edit);
  const calls = new Set(callsIn(unit.fragments));
  if (newCalls.length > 0 && newCalls.every((name) => calls.has(name))) return true;
  const helpers = all.filter(({ after }) => newCalls.includes(after?.name ?? ''));
  if (helpers.some(({ after }) => after === unit || calls.has(after?.name ?? ''))) return true;

  const wanted = (guard ? [edit] : [edit, ...helpers]).flatMap((each) =>
    (guard ? [guard] : testsIn(each.fresh)).flatMap((test) =>
      newClausesOf([test], each).map((clause) => hasTest(site, clause, variablesOf(test.unit))),
    ),
  );
  return wanted.length > 0 && wanted.filter(Boolean).length * 2 >= wanted.length;
}
