import { basename } from 'node:path';
import { diffArrays } from 'diff';
import type { Manifest } from '../../common/protection.ts';
import { isCFile } from '../source-lists.ts';
import { findSteering, type Steering } from './steering.ts';
import { type CmakeStatement, flatten, parseCmake, printCmake } from './syntax.ts';

type KeyOf = (statement: CmakeStatement) => string;

// Past this many edits to one list of commands, comparing them would take long.
const MOST_EDITS = 2000;

/** Two commands have one key if they differ only in layout, or in C files that the patch adds or deletes. */
function keysFor(moved: string[]): KeyOf {
  const names = new Set(moved.filter(isCFile).map((path) => basename(path)));
  return ({ name, words }) =>
    JSON.stringify([name, ...words.filter((word) => name === 'add_test' || !names.has(basename(word)))]);
}

/** The patched statements, with those that steer tests as the base has them. */
function merge(
  base: CmakeStatement[],
  patched: CmakeStatement[],
  steering: Steering,
  keyOf: KeyOf,
): CmakeStatement[] {
  const withBody = (
    head: CmakeStatement,
    before: CmakeStatement[] = [],
    after: CmakeStatement[] = [],
  ): CmakeStatement => (head.body ? { ...head, body: merge(before, after, steering, keyOf) } : head);
  const parts = diffArrays(base.map(keyOf), patched.map(keyOf), { maxEditLength: MOST_EDITS });
  if (!parts) return base;

  const merged: CmakeStatement[] = [];
  const [ours, theirs] = [[...base], [...patched]];
  // What the patch took out goes back after what it put there, which may make a target that a test needs.
  let owed: CmakeStatement[] = [];
  for (const { added, removed, count } of parts) {
    const before = added ? [] : ours.splice(0, count);
    const after = removed ? [] : theirs.splice(0, count);
    if (removed) owed = before.filter(steering.steers);
    else if (!added) merged.push(...owed.splice(0));
    after.forEach((statement, at) => {
      // A block of tests under another condition is still that block.
      const rival =
        added && steering.steers(statement) ? owed.findIndex(({ name }) => name === statement.name) : -1;
      const [original] = rival < 0 ? [] : owed.splice(rival, 1);
      if (original) merged.push(...owed.splice(0, rival), withBody(original, original.body, statement.body));
      else if (!added || !steering.isForbidden(statement))
        merged.push(withBody(statement, before[at]?.body, statement.body));
    });
  }
  return [...merged, ...owed];
}

function cachedDefaults(text: string): Map<string | undefined, string> {
  const declarations = flatten(parseCmake(text)?.statements ?? []).flatMap(({ name, words }) => {
    if (/^(cmake_dependent_)?option$/.test(name)) return [{ words, value: words[2] ?? 'OFF' }];
    const isCached = name === 'set' && words.includes('CACHE') && words.at(-1) !== 'FORCE';
    return isCached ? [{ words, value: words.slice(1, words.indexOf('CACHE')).join(';') }] : [];
  });
  return new Map(declarations.map(({ words, value }) => [words[0], value]));
}

/** A tree that is already configured keeps the old value of such a setting. */
export function changesCachedDefault(base: string, patched: string): boolean {
  const before = cachedDefaults(base);
  return [...cachedDefaults(patched)].some(([name, value]) => (before.get(name) ?? value) !== value);
}

export const cmakeLists: Manifest = {
  files: ['**/CMakeLists.txt', '**/*.cmake'],
  restoreRunnerKeys(baseText, patchedText, { moved }) {
    const [base, patched] = [parseCmake(baseText), parseCmake(patchedText)];
    // Laid as it is, so that the build fails as it would for anyone.
    if (!base || !patched) return patchedText;
    const merged = merge(base.statements, patched.statements, findSteering(base.statements), keysFor(moved));
    const text = printCmake(merged);
    return text === printCmake(patched.statements) ? patchedText : `${text}${patched.tail || '\n'}`;
  },
  followSources(baseText, patchedText, moved) {
    const [base, patched] = [parseCmake(baseText), parseCmake(patchedText)];
    if (!base || !patched) return baseText;
    const keyOf = keysFor(moved);
    const theirs = flatten(patched.statements);
    const unchanged = new Set(theirs.map(keysFor([])));
    const edited = new Map(theirs.map((statement) => [keyOf(statement), statement]));
    const stale = flatten(base.statements).filter(
      (statement) => !unchanged.has(keysFor([])(statement)) && edited.has(keyOf(statement)),
    );
    for (const statement of stale) statement.text = edited.get(keyOf(statement))?.text ?? statement.text;
    return stale.length > 0 ? printCmake(base.statements) + base.tail : baseText;
  },
};
