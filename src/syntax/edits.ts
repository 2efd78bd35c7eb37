import { type Hunk, hunksBetween, patchedLineOf } from '../patch/hunks.ts';
import {
  clausesIn,
  contains,
  type Fragment,
  keyOf,
  type Outline,
  outline,
  type Span,
  type Unit,
} from './outline.ts';
import { unmatched } from './unmatched.ts';

/** A file on both trees. Where it is missing, its text is empty. */
export interface FileTexts {
  path: string;
  before: string;
  after: string;
}

/** What a patch does to one function. */
export interface FunctionEdit {
  file: EditedFile;
  /** Missing for a new function. */
  before?: Unit;
  /** Missing for one that is deleted. */
  after?: Unit;
  /** What it had and has no more, and the reverse. Code that only moved inside it is in neither. */
  gone: Fragment[];
  fresh: Fragment[];
}

export interface EditedFile {
  before: Outline;
  after: Outline;
  hunks: Hunk[];
  edits: FunctionEdit[];
}

const overlaps = (span: Span, line: number, { length }: string[]): boolean =>
  length > 0 ? line <= span.endLine && line + length > span.line : line > span.line && line <= span.endLine;

const isTouchedOnBase = (hunks: Hunk[], span: Span): boolean =>
  hunks.some(({ line, removed }) => overlaps(span, line, removed));

export const isWritten = (hunks: Hunk[], span: Span): boolean =>
  hunks.some(({ patchedLine, added }) => overlaps(span, patchedLine, added));

/** Those of `some` that `others` lacks. Of several that are alike, those that the diff touches are left over. */
function leftOver(some: Fragment[], others: Fragment[], isTouched: (span: Span) => boolean): Fragment[] {
  const untouchedFirst = [...some.filter((each) => !isTouched(each)), ...some.filter(isTouched)];
  const lacking = new Set(unmatched(untouchedFirst, others.map(keyOf), keyOf));
  return some.filter((fragment) => lacking.has(fragment));
}

function isRenamed(before: Unit, after: Unit): boolean {
  const keys = new Set(after.fragments.map(keyOf));
  const kept = before.fragments.filter((fragment) => keys.has(keyOf(fragment))).length;
  return kept * 2 > Math.max(before.fragments.length, after.fragments.length);
}

/** Each function of the base, with what it became. Names repeat, so places are tried first. */
function pairUnits({ before, after, hunks }: EditedFile): Map<Unit, Unit> {
  const pairs = new Map<Unit, Unit>();
  const unpaired = new Set(after.units);
  const tests: ((old: Unit, now: Unit) => boolean)[] = [
    (old, now) => old.name === now.name && patchedLineOf(hunks, old.line) === now.line,
    (old, now) => old.name === now.name,
    isRenamed,
  ];
  for (const isSame of tests) {
    for (const old of before.units.filter((unit) => !pairs.has(unit))) {
      for (const now of unpaired) {
        if (!isSame(old, now)) continue;
        pairs.set(old, now);
        unpaired.delete(now);
        break;
      }
    }
  }
  return pairs;
}

/** Compares a file's two versions function by function. None if either cannot be parsed. */
export function readEdits({ path, ...texts }: FileTexts): EditedFile | undefined {
  const [before, after] = [outline(path, texts.before), outline(path, texts.after)];
  if (!before || !after) return undefined;
  const linesOf = ({ code }: Outline): string[] => code.split('\n').map((line) => line.trim());
  const hunks = hunksBetween(linesOf(before), linesOf(after));
  const file: EditedFile = { before, after, hunks, edits: [] };
  const pairs = pairUnits(file);
  const paired = new Set(pairs.values());
  const sides: Pick<FunctionEdit, 'before' | 'after'>[] = [
    ...before.units.map((unit) => ({ before: unit, after: pairs.get(unit) })),
    ...after.units.filter((unit) => !paired.has(unit)).map((unit) => ({ after: unit })),
  ];
  for (const { before: old, after: now } of sides) {
    if (!(old && isTouchedOnBase(hunks, old)) && !(now && isWritten(hunks, now))) continue;
    const [had, has] = [old?.fragments ?? [], now?.fragments ?? []];
    const gone = leftOver(had, has, (span) => isTouchedOnBase(hunks, span));
    const fresh = leftOver(has, had, (span) => isWritten(hunks, span));
    if (gone.length + fresh.length > 0) file.edits.push({ file, before: old, after: now, gone, fresh });
  }
  return file;
}

/** Those that hold none of the others. */
export const innermost = (fragments: Fragment[]): Fragment[] =>
  fragments.filter(
    (outer) =>
      !fragments.some((inner) => contains(outer, inner) && inner.end - inner.start < outer.end - outer.start),
  );

/** What the patch writes, less what it only moves from one function or file to another. */
export function introduced(edits: FunctionEdit[]): Set<Fragment> {
  const [written, removed] = [edits.flatMap(({ fresh }) => fresh), edits.flatMap(({ gone }) => gone)];
  return new Set(unmatched(written, removed.map(keyOf), keyOf));
}

/** The clauses of these conditions that the function's old conditions lack. */
export function newClausesOf(conditions: Fragment[], { gone }: FunctionEdit): string[][] {
  const old = new Set(gone.flatMap(clausesIn).map((clause) => clause.join(' ')));
  return conditions.flatMap(clausesIn).filter((clause) => !old.has(clause.join(' ')));
}
