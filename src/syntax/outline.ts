import { functionName } from './function-name.ts';
import { type Language, languageOf } from './grammars.ts';
import { nodesByRole, type Role } from './kinds.ts';
import { type Node, parseFile } from './parse.ts';
import { tokensOf, variablesIn } from './tokens.ts';

export interface Span {
  start: number;
  end: number;
  /** From 1. */
  line: number;
  endLine: number;
}

/** A named function, or the rest of the file, which has no name. */
export interface Unit extends Span {
  name?: string;
  /** In order, less those of the named functions inside it. */
  fragments: Fragment[];
}

/** A piece of code that can be compared with another. A `branch` spans only its condition. */
export interface Fragment extends Span {
  role: Exclude<Role, 'function' | 'comment' | 'attribute'>;
  node: Node;
  unit: Unit;
  /** With no comments, and cut at `LONGEST_FRAGMENT`. */
  text: string;
}

export interface Outline {
  path: string;
  language: Language;
  /** The file, with spaces in place of comments and of tests that live in it. */
  code: string;
  /** The rest of the file first, then its functions in order. */
  units: Unit[];
  /** Where the parser could not follow it. */
  errors: Span[];
}

export const LONGEST_FRAGMENT = 400;
const MOST_NODES = 60_000;

export function spanOf(node: Node): Span {
  const { start, end } = node.range();
  return { start: start.index, end: end.index, line: start.line + 1, endLine: end.line + 1 };
}

export const contains = (outer: Span, inner: Span): boolean =>
  outer.start <= inner.start && inner.end <= outer.end;

function unreadSpan(role: Role, node: Node, language: Language): Span | undefined {
  if (role === 'comment') return spanOf(node);
  if (role === 'statement' && language === 'python')
    return node.child(0)?.kind() === 'string' ? spanOf(node) : undefined;
  if (role !== 'attribute' || !/^#\[(?:(?:\w+::)?test\b|cfg\((?:all\()?test\b)/.test(node.text()))
    return undefined;
  let item = node.next();
  while (item && /attribute|comment/.test(String(item.kind()))) item = item.next();
  // A statement that only tests compile is the product's business.
  return item && /_item$|^use_|^macro_/.test(String(item.kind()))
    ? { ...spanOf(node), end: spanOf(item).end }
    : undefined;
}

function blank(text: string, spans: Span[]): string {
  let code = '';
  for (const { start, end } of spans) {
    if (start < code.length) continue;
    code += text.slice(code.length, start) + text.slice(start, end).replace(/[^\n]/g, ' ');
  }
  return code + text.slice(code.length);
}

/** A file's functions, and the calls, conditions and statements of each. None if it cannot be parsed. */
export function outline(path: string, text: string): Outline | undefined {
  const [language, root] = [languageOf(path), parseFile(path, text)];
  if (!language || !root) return undefined;
  const nodes = nodesByRole(path, root);
  if (nodes.length > MOST_NODES) return undefined;
  const code = blank(
    text,
    nodes.flatMap(([role, node]) => unreadSpan(role, node, language) ?? []),
  );

  const file: Unit = { start: 0, end: text.length, line: 1, endLine: spanOf(root).endLine, fragments: [] };
  const units = [file];
  const open: Unit[] = [];
  for (const [role, node] of nodes) {
    if (role === 'comment' || role === 'attribute') continue;
    const span = spanOf(role === 'branch' ? (node.field('condition') ?? node) : node);
    if (code[span.start] === ' ') continue;
    while (span.start >= (open.at(-1)?.end ?? Infinity)) open.pop();
    if (role === 'function') {
      const name = functionName(node);
      if (!name) continue;
      open.push({ ...span, name, fragments: [] });
      units.push(open.at(-1) as Unit);
    } else {
      const unit = open.at(-1) ?? file;
      const end = Math.min(span.end, span.start + LONGEST_FRAGMENT);
      unit.fragments.push({ ...span, role, node, unit, text: code.slice(span.start, end) });
    }
  }
  return { path, language, code, units, errors: root.findAll({ rule: { kind: 'ERROR' } }).map(spanOf) };
}

function remembered<Key extends object, Value>(
  known: WeakMap<Key, Value>,
  key: Key,
  make: () => Value,
): Value {
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as Value;
}

const fragmentTokens = new WeakMap<Fragment, string[]>();
const unitVariables = new WeakMap<Unit, Set<string>>();

export const tokensIn = (fragment: Fragment): string[] =>
  remembered(fragmentTokens, fragment, () => tokensOf(fragment.text));

/** Equal for two fragments that differ only in layout. */
export const keyOf = (fragment: Fragment): string => `${fragment.role} ${tokensIn(fragment).join(' ')}`;

export const codeOf = ({ code }: Outline, { start, end }: Span): string => code.slice(start, end);

export const variablesOf = (file: Outline, unit: Unit): Set<string> =>
  remembered(unitVariables, unit, () => variablesIn(tokensOf(codeOf(file, unit))));

export const unitAt = ({ units }: Outline, line: number): Unit =>
  units.findLast((unit) => unit.line <= line && line <= unit.endLine) ?? (units[0] as Unit);
