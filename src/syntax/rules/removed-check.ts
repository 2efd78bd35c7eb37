import { patchedLineOf } from '../../patch/hunks.ts';
import type { Lead } from '../../verdict/verdict.ts';
import { consequenceOf, isCheck } from '../checks.ts';
import type { EditedFile, FunctionEdit } from '../edits.ts';
import { clausesIn, codeOf, type Fragment, keyOf, type Unit, variablesOf } from '../outline.ts';
import { leadAt, quoteCode } from '../place.ts';
import { isNameOrText, mayBeVariable, tokensOf } from '../tokens.ts';
import { isRefusal } from './refusal.ts';

const ONLY_TELLS =
  /^(\{ )?(pass|(console|log|logger|logging|warnings|LOG|print|println|eprintln|printf|fprintf)\b(?!.*\b(return|throw|raise|goto|continue|break|exit|abort|Fatal\w*|Panic\w*)\b).*)? ?\}?$/;

/** The parts of a check that no code of the patch can be said to take over. */
function lostClauses(edit: FunctionEdit, check: Fragment, all: FunctionEdit[]): string[][] {
  const { file, before, after, gone } = edit;
  if (!before || !after) return [];
  const had = tokensOf(codeOf(file.before, before), check.language);
  const remaining = new Set(tokensOf(codeOf(file.after, after), check.language));
  const variables = variablesOf(file.before, before);
  const old = new Set(gone.flatMap(clausesIn).map((clause) => clause.join(' ')));
  const newClauses = ({ fresh }: FunctionEdit): string[][] =>
    fresh.filter(({ role }) => role !== 'statement' && role !== 'index').flatMap(clausesIn);
  const here = newClauses(edit).filter((clause) => !old.has(clause.join(' ')));
  const elsewhere = all.filter((other) => other !== edit).flatMap(newClauses);
  const standing = after.fragments.flatMap(clausesIn).map((each) => each.join(' '));

  return clausesIn(check).filter((clause) => {
    const words = clause.filter(isNameOrText);
    // A name that the function uses only here is a global.
    const subjects = clause.filter(
      (token, index) =>
        variables.has(token) && mayBeVariable(clause, index) && had.indexOf(token) !== had.lastIndexOf(token),
    );
    // With its subject gone, there is nothing left to check.
    if (words.length === 0 || !subjects.every((name) => remaining.has(name))) return false;
    if (standing.includes(clause.join(' '))) return false;
    const isRewritten = here.some((now) => words.some((word) => now.includes(word)));
    const isMoved = elsewhere.some(
      (now) => words.filter((word) => now.includes(word)).length * 2 >= words.length,
    );
    return !isRewritten && !isMoved;
  });
}

/** Conditions that are still tested, and refuse nothing any more. */
function disarmed(edit: FunctionEdit): Lead[] {
  const { file, before, after, fresh } = edit;
  const branches = (unit: Unit | undefined): Fragment[] =>
    unit?.fragments.filter(({ role }) => role === 'branch') ?? [];
  const old = new Map(branches(before).map((each) => [keyOf(each), each]));
  return branches(after).flatMap((now) => {
    const was = old.get(keyOf(now));
    if (
      !was ||
      fresh.includes(now) ||
      Math.abs(patchedLineOf(file.hunks, was.line) - now.line) > 1 ||
      !isRefusal(file.before, was)
    )
      return [];
    if (!ONLY_TELLS.test(tokensOf(consequenceOf(file.after, now)).join(' '))) return [];
    const what = `the check ${quoteCode(now)} no longer stops anything.`;
    return [leadAt('removed-check', file.after.path, now.line, now.unit, what)];
  });
}

/** Checks that a function no longer makes, though it still uses what they checked. */
export function removedChecks(files: EditedFile[]): Lead[] {
  const edits = files.flatMap((file) => file.edits);
  const removed = edits.flatMap((edit) =>
    edit.gone.flatMap((check) => {
      const { file, after, fresh } = edit;
      if (!after || !isRefusal(file.before, check)) return [];
      const line = Math.min(patchedLineOf(file.hunks, check.line), after.endLine);
      const clauses = clausesIn(check);
      const lost = lostClauses(edit, check, edits);
      // Without one side of an "and", a check refuses more than it did.
      const isStricter =
        lost.length < clauses.length && check.role === 'branch' && !/\|\||\bor\b/.test(check.text);
      const isReplaced = fresh.some(
        (now) => now.line === line && isCheck(file.after, now) && lost.length === clauses.length,
      );
      if (lost.length === 0 || isStricter || isReplaced) return [];
      const what = `the patch ${lost.length < clauses.length ? 'drops part of' : 'removes'} the check ${quoteCode(check)}.`;
      return [leadAt('removed-check', file.after.path, line, after, what)];
    }),
  );
  return [...removed, ...edits.flatMap(disarmed)];
}
