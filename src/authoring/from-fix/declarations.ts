// Finds the constants and helpers around a test, and which of them it can do without.

import type { Node } from '../../languages/common/nodes.ts';
import { identifiersIn, type TestFileRules } from '../../languages/common/test-files.ts';
import { parseFile } from '../../syntax/parse.ts';
import { spanOf, type TextRange } from './definitions.ts';
import { rulesFor } from './test-file-rules.ts';

export interface Declaration extends TextRange {
  names: string[];
  /** In the syntax tree. It stands for the scope, when two versions of a file are compared. */
  depth: number;
  node: Node;
}

/** What any runner may find by its name, with no test naming it. */
const HOOK_NAME = /^(set_?up|tear_?down|init$|_$|__)/i;

const isHook = ({ hookName, hookMark }: TestFileRules, { names, node }: Declaration): boolean | undefined =>
  names.some((name) => HOOK_NAME.test(name) || hookName?.test(name)) || hookMark?.test(node.text());

function namesOf(rules: TestFileRules, node: Node): string[] {
  const name = node.field('name');
  const own = rules.declaredNames?.(node) ?? (name && identifiersIn(name));
  if (own) return own;
  const declarators = node.children().filter((child) => rules.declarators?.test(`${child.kind()}`));
  return declarators.flatMap((child) => namesOf(rules, child));
}

export const holds = (outer: TextRange, inner: TextRange): boolean =>
  outer.start <= inner.start && inner.end <= outer.end;

const rangeOf = (node: Node): TextRange => ({ start: node.range().start.index, end: node.range().end.index });

/** With `around`, only those in the scopes that hold it. */
export function declarationsIn(path: string, text: string, around?: TextRange): Declaration[] {
  const [rules, root] = [rulesFor(path), parseFile(path, text)];
  if (!rules || !root) return [];
  const within = (parent: Node, depth: number): Declaration[] =>
    parent.children().flatMap((node) => {
      const range = rangeOf(node);
      if (around && holds(around, range)) return [];
      if (around && range.start < around.end && around.end <= range.end) return within(node, depth + 1);
      const names = rules.declarations?.test(`${node.kind()}`) ? namesOf(rules, node) : [];
      const own = names.length > 0 ? [{ ...spanOf(rules, node), names, depth, node }] : [];
      return around ? own : [...own, ...within(node, depth + 1)];
    });
  return within(root, 0);
}

/** Each word of code, with its place. A string may name a fixture, but where tests have titles it is one, or data. */
function wordsIn(node: Node, readsStrings: boolean): (TextRange & { word: string })[] {
  const kind = `${node.kind()}`;
  if (kind.endsWith('comment') || (!readsStrings && /^string_(fragment|content)$/.test(kind))) return [];
  const children = readsStrings && kind.includes('string') ? [] : node.children();
  if (children.length > 0) return children.flatMap((child) => wordsIn(child, readsStrings));
  return (node.text().match(/[\p{L}\p{N}_$]+/gu) ?? []).map((word) => ({ ...rangeOf(node), word }));
}

/** The declarations that only `otherTests` lead to. One that nothing names may be there for its effect, and stays. */
export function onlyFor(path: string, text: string, kept: TextRange, otherTests: TextRange[]): Declaration[] {
  const [rules, root] = [rulesFor(path), parseFile(path, text)];
  if (!rules || !root) return [];
  const declarations = declarationsIn(path, text, kept);
  const places = new Map(declarations.flatMap(({ names }) => names.map((name) => [name, [] as TextRange[]])));
  for (const use of wordsIn(root, !rules.titleBlank)) places.get(use.word)?.push(use);
  const usesOf = (declaration: Declaration): TextRange[] =>
    declaration.names.flatMap((name) => places.get(name) ?? []).filter((use) => !holds(declaration, use));
  let spare = declarations.filter(
    (each) =>
      !otherTests.some((test) => holds(test, each)) && !isHook(rules, each) && usesOf(each).length > 0,
  );
  for (;;) {
    const unneeded = [...otherTests, ...spare];
    const rest = spare.filter((each) =>
      usesOf(each).every((use) => unneeded.some((span) => holds(span, use))),
    );
    if (rest.length === spare.length) return rest;
    spare = rest;
  }
}
