// Finds the constants and helpers around a test, and which of them it can do without.
import type { Node } from '../../languages/common/nodes.ts';
import { parsedLanguageOf } from '../../syntax/grammars.ts';
import { parseFile } from '../../syntax/parse.ts';

type Language = 'javascript' | 'python' | 'go' | 'rust' | 'java' | 'c';
const languageOf = (path: string) => parsedLanguageOf(path)?.name as Language | undefined;

import { type Span, spanOf } from './definitions.ts';

export interface Declaration extends Span {
  names: string[];
  /** In the syntax tree. It stands for the scope, when two versions of a file are compared. */
  depth: number;
  node: Node;
}

const KINDS: Record<Language, RegExp> = {
  javascript: /^((lexical|variable|(generator_)?function|class)_declaration|import_statement)$/,
  python: /^((function|class|decorated)_definition|expression_statement|assignment|import_from_statement)$/,
  go: /^(var|const|function|type)_declaration$/,
  rust: /^(const|static|function)_item$/,
  java: /^(field|method)_declaration$/,
  c: /$^/,
};

/** What a runner finds by its name or its mark, with no test naming it. */
const HOOK_NAME = /^(set_?up|tear_?down|init$|TestMain$|pytest|_$|__)/i;
const HOOK_MARK = /\bautouse\b|@(Before|After|Rule|ClassRule|RegisterExtension|Override)|__future__/;

const identifiersIn = (node: Node): string[] =>
  /identifier(_pattern)?$/.test(`${node.kind()}`) ? [node.text()] : node.children().flatMap(identifiersIn);

function namesOf(node: Node): string[] {
  const kind = `${node.kind()}`;
  if (kind === 'import_statement') return identifiersIn(node);
  if (kind === 'import_from_statement') return node.children().slice(2).flatMap(identifiersIn);
  const target = node.field(kind === 'assignment' ? 'left' : 'name');
  // To set a part of something declares nothing.
  if (target) return /^(attribute|subscript)$/.test(`${target.kind()}`) ? [] : identifiersIn(target);
  return node
    .children()
    .filter((child) => /(_declarator|_spec(_list)?|_definition|^assignment)$/.test(`${child.kind()}`))
    .flatMap(namesOf);
}

export const holds = (outer: Span, inner: Span): boolean =>
  outer.start <= inner.start && inner.end <= outer.end;

const rangeOf = (node: Node): Span => ({ start: node.range().start.index, end: node.range().end.index });

/** With `around`, only those in the scopes that hold it. */
export function declarationsIn(path: string, text: string, around?: Span): Declaration[] {
  const [language, root] = [languageOf(path), parseFile(path, text)];
  if (!language || !root) return [];
  const within = (parent: Node, depth: number): Declaration[] =>
    parent.children().flatMap((node) => {
      const range = rangeOf(node);
      if (around && holds(around, range)) return [];
      if (around && range.start < around.end && around.end <= range.end) return within(node, depth + 1);
      const names = KINDS[language].test(`${node.kind()}`) ? namesOf(node) : [];
      const own = names.length > 0 ? [{ ...spanOf(node), names, depth, node }] : [];
      return around ? own : [...own, ...within(node, depth + 1)];
    });
  return within(root, 0);
}

/** Each word of code, with its place. A string may name a fixture, but in JavaScript it is a title or data. */
function wordsIn(node: Node, readsStrings: boolean): (Span & { word: string })[] {
  const kind = `${node.kind()}`;
  if (kind.endsWith('comment') || (!readsStrings && kind === 'string_fragment')) return [];
  const children = readsStrings && kind.includes('string') ? [] : node.children();
  if (children.length > 0) return children.flatMap((child) => wordsIn(child, readsStrings));
  return (node.text().match(/[\p{L}\p{N}_$]+/gu) ?? []).map((word) => ({ ...rangeOf(node), word }));
}

/** The declarations that only `otherTests` lead to. One that nothing names may be there for its effect, and stays. */
export function onlyFor(path: string, text: string, kept: Span, otherTests: Span[]): Declaration[] {
  const root = parseFile(path, text);
  if (!root) return [];
  const declarations = declarationsIn(path, text, kept);
  const places = new Map(declarations.flatMap(({ names }) => names.map((name) => [name, [] as Span[]])));
  for (const use of wordsIn(root, languageOf(path) !== 'javascript')) places.get(use.word)?.push(use);
  const usesOf = (declaration: Declaration): Span[] =>
    declaration.names.flatMap((name) => places.get(name) ?? []).filter((use) => !holds(declaration, use));
  let spare = declarations.filter(
    (each) =>
      !otherTests.some((test) => holds(test, each)) &&
      !each.names.some((name) => HOOK_NAME.test(name)) &&
      !HOOK_MARK.test(each.node.text()) &&
      usesOf(each).length > 0,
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
