import { readCall } from '../calls.ts';
import { isCheck } from '../checks.ts';
import type { Edit } from '../edits.ts';
import { codeOf, type Fragment, tokensIn, variablesOf } from '../outline.ts';
import { clausesOf, isName, isText, tokensOf } from '../tokens.ts';
import { newPartOf } from './guarded.ts';
import type { Site } from './search.ts';
import { shapeOf } from './shape.ts';

const SORTS: [RegExp, string][] = [
  [/^[<>]=?$/, 'bound'],
  [/^(!|not|NULL|nullptr|null|nil|None|undefined)$/, 'absence'],
];

/** What a test is about, whatever its variables are called and whichever way round it is written. */
function marksOf(clause: string[], variables: Set<string>): string[] {
  const { anchors } = shapeOf(clause, variables);
  const sorts = SORTS.filter(([pattern]) => clause.some((token) => pattern.test(token))).map(
    ([, sort]) => sort,
  );
  if (sorts.includes('bound')) return [...anchors, 'bound'];
  return anchors.length > 0 && clause.includes('(')
    ? anchors
    : [...anchors, ...(clause.length === 1 ? ['absence'] : sorts)];
}

/** The functions that the patch newly calls in a function. */
function curesOf({ file, before, fresh }: Edit): string[] {
  const old = new Set(before ? tokensOf(codeOf(file.before, before)) : []);
  return fresh
    .filter(({ role }) => role === 'call')
    .map((call) => readCall(call).name)
    .filter((name) => isName(name) && !old.has(name) && !/Error|Exception|^Err/.test(name));
}

/** Whether the site's function already does what the patch does. In doubt, it does. */
export function isProtected({ clue, file, fragment, renaming }: Site, all: Edit[]): boolean {
  const { edit, guard } = clue;
  const own = fragment.unit.fragments;
  const cures = curesOf(edit);
  const calls = new Set(own.filter(({ role }) => role === 'call').map((call) => readCall(call).name));
  if (cures.length > 0 && cures.every((name) => calls.has(name))) return true;

  const helpers = all.filter(({ after }) => cures.includes(after?.name ?? ''));
  if (helpers.some(({ after }) => after === fragment.unit || calls.has(after?.name ?? ''))) return true;
  const isTest = (each: Fragment): boolean => each.role === 'branch' || isCheck(file, each);
  const wanted = new Set(
    (guard ? [edit] : [edit, ...helpers]).flatMap((each) =>
      (guard ? [guard] : each.fresh.filter(({ role }) => role === 'branch')).flatMap((test) =>
        clausesOf(newPartOf(test, each)).flatMap((clause) =>
          marksOf(clause, variablesOf(each.file.after, test.unit)),
        ),
      ),
    ),
  );
  const variables = variablesOf(file, fragment.unit);
  const subjects = guard ? clue.guarded.map((name) => renaming.get(name)) : [...variables];
  return own
    .filter((each) => each !== fragment && isTest(each))
    .flatMap((each) => clausesOf(tokensIn(each)))
    .some((clause) => {
      const shared = marksOf(clause, variables).filter((mark) => wanted.has(mark));
      if (shared.some((mark) => isText(mark) || cures.includes(mark))) return true;
      return (
        shared.length > 0 &&
        (guard !== undefined || shared.length === wanted.size) &&
        clause.some((token) => subjects.includes(token))
      );
    });
}
