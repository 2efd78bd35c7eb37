// Finds where a file defines its tests, so that one can be shown without the others.
import { posix } from 'node:path';
import type { Node } from '../../languages/common/nodes.ts';
import { parsedLanguageOf } from '../../syntax/grammars.ts';
import { parseFile } from '../../syntax/parse.ts';

type Language = 'javascript' | 'python' | 'go' | 'rust' | 'java' | 'c';
const languageOf = (path: string) => parsedLanguageOf(path)?.name as Language | undefined;

export interface Span {
  start: number;
  end: number;
}

/** A test or a group of tests, with the attributes and comments above it. */
export interface Definition extends Span {
  name: string;
  inner: Definition[];
}

const JAVASCRIPT_TEST = /^(\w+\.)?[xf]?(it|test|specify|describe|context|suite)\b/;
const LEADS_IN = /comment$|^attribute_item$/;

const nameOf = (node: Node | null, pattern = /./): string | undefined => {
  const name = node?.field('name')?.text();
  return name !== undefined && pattern.test(name) ? name : undefined;
};

function leadsInto(node: Node): Node[] {
  const leads: Node[] = [];
  for (let [next, above] = [node, node.prev()]; above; [next, above] = [above, above.prev()]) {
    const { start, end } = above.range();
    const trailsCode =
      above.prev()?.range().end.line === start.line && !LEADS_IN.test(`${above.prev()?.kind()}`);
    if (!LEADS_IN.test(`${above.kind()}`) || next.range().start.line - end.line > 1 || trailsCode) break;
    leads.push(above);
  }
  return leads;
}

export const spanOf = (node: Node): Span => ({
  start: (leadsInto(node).at(-1) ?? node).range().start.index,
  end: node.range().end.index,
});

const TEST_NAME: Record<Language, (node: Node) => string | undefined> = {
  javascript(node) {
    const statement = node.kind() === 'expression_statement' ? node.child(0) : null;
    const call = statement?.kind() === 'await_expression' ? statement.child(1) : statement;
    if (call?.kind() !== 'call_expression' || !JAVASCRIPT_TEST.test(call.field('function')?.text() ?? ''))
      return undefined;
    const [title, ...rest] =
      call
        .field('arguments')
        ?.children()
        .filter((each) => each.isNamed()) ?? [];
    const isTitled = /string$/.test(`${title?.kind()}`) && rest.length > 0;
    return isTitled
      ? title
          ?.text()
          .slice(1, -1)
          .replace(/\\(['"`\\])/g, '$1')
      : undefined;
  },
  python(node) {
    if (node.parent()?.kind() === 'decorated_definition') return undefined;
    const defined = node.kind() === 'decorated_definition' ? node.field('definition') : node;
    if (defined?.kind() === 'class_definition') return nameOf(defined, /^Test|Tests?(Case)?$/);
    return defined?.kind() === 'function_definition' ? nameOf(defined, /^test/) : undefined;
  },
  go: (node) =>
    node.kind() === 'function_declaration'
      ? nameOf(node, /^(Test(?!Main$)|Fuzz|Example|Benchmark)/)
      : undefined,
  rust: (node) =>
    node.kind() === 'function_item' && leadsInto(node).some((lead) => /^#\[(\w+::)*test\b/.test(lead.text()))
      ? nameOf(node)
      : undefined,
  java: (node) =>
    node.kind() === 'method_declaration'
      ? nameOf(node, /@\w*Test\b/.test(node.child(0)?.text() ?? '') ? /./ : /^test/)
      : undefined,
  // Its `main` names each test, so none can be taken out alone.
  c: () => undefined,
};

const WRAPPERS: Record<Language, RegExp> = {
  javascript: /^(for|for_in|while|if|expression)_statement$/,
  python: /^(for|if)_statement$/,
  go: /$^/,
  rust: /^mod_item$/,
  java: /^class_declaration$/,
  c: /$^/,
};

/** The title of a JavaScript test as it is written, where that is no string, as in `it(row.name, ...)`. */
function computedTitle(node: Node): string | undefined {
  const callee = node.kind() === 'call_expression' ? (node.field('function')?.text() ?? '') : '';
  if (!JAVASCRIPT_TEST.test(callee) || /\.(before|after)/.test(callee)) return undefined;
  const [title, ...rest] =
    node
      .field('arguments')
      ?.children()
      .filter((each) => each.isNamed()) ?? [];
  return rest.some((each) => /function/.test(`${each.kind()}`)) ? title?.text() : undefined;
}

function firstTestIn(language: Language, node: Node): string | undefined {
  let name = TEST_NAME[language](node) ?? (language === 'javascript' ? computedTitle(node) : undefined);
  for (const child of node.children()) name ??= firstTestIn(language, child);
  return name;
}

/** A loop or the like around tests holds their inputs, and so goes with them. */
function wrapperName(language: Language, node: Node): string | undefined {
  const first = WRAPPERS[language].test(`${node.kind()}`) ? firstTestIn(language, node) : undefined;
  return first && `around ${nameOf(node) ?? first}`;
}

export function definitionsIn(path: string, text: string, { withWrappers = false } = {}): Definition[] {
  const [language, root] = [languageOf(path), parseFile(path, text)];
  if (!language || !root) return [];
  const outermost: Definition[] = [];
  const pending: [Node, Definition[]][] = [[root, outermost]];
  for (const [node, siblings] of pending) {
    const name = TEST_NAME[language](node) ?? (withWrappers ? wrapperName(language, node) : undefined);
    const inner: Definition[] = name ? [] : siblings;
    if (name) {
      siblings.push({ name, ...spanOf(node), inner });
    }
    for (const child of node.children()) if (child.isNamed()) pending.push([child, inner]);
  }
  return outermost;
}

/** How well a definition's name fits a test's id: the length of what the two share, or 0. */
function overlap(path: string, name: string, id: string): number {
  if (languageOf(path) !== 'javascript') return id.split(/[^\p{L}\p{N}_]+/u).includes(name) ? name.length : 0;
  // A title may be a template, whose blanks the id has filled.
  const parts = name.split(/\$\{[^}]*\}|%[sdijop]/);
  return parts.every((part) => id.includes(part)) ? parts.join('').length : 0;
}

export interface Located {
  path: string;
  definition: Definition;
}

/** The definition that a runner most likely means by this id, among these texts by path. */
export function locateTest(texts: Map<string, string>, id: string): Located | undefined {
  const candidates: (Located & { score: number })[] = [];
  const consider = (path: string, definitions: Definition[], around: number): void => {
    for (const definition of definitions) {
      const own = overlap(path, definition.name, id);
      if (own > 0) candidates.push({ path, definition, score: around + own });
      consider(path, definition.inner, around + own);
    }
  };
  for (const [path, text] of texts) {
    const places = [path, posix.parse(path).name, posix.dirname(path)].filter((place) => id.includes(place));
    consider(path, definitionsIn(path, text), places.length / 10);
  }
  return candidates.sort((a, b) => b.score - a.score)[0];
}
