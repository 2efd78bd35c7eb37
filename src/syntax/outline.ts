import { kindOf, type Node } from '../languages/common/nodes.ts';
import { functionName } from './function-name.ts';
import { type ParsedLanguage, parsedLanguageOf } from './grammars.ts';
import { nodesOfKinds, parseFile } from './parse.ts';
import { clausesOf, tokensOf, variablesIn } from './tokens.ts';

const FRAGMENT_ROLES = ['call', 'index', 'statement', 'branch', 'assertion', 'pattern', 'handler'] as const;
const OTHER_ROLES = ['function', 'comment', 'attribute'] as const;
type OutlineRole = (typeof FRAGMENT_ROLES | typeof OTHER_ROLES)[number];

export interface Span {
  start: number;
  end: number;
  /** From 1. */
  line: number;
  endLine: number;
}

/** A named function, or the rest of the file, which has no name. */
export interface Unit extends Span {
  file: Outline;
  name?: string;
  /** In order, less those of the named functions inside it. */
  fragments: Fragment[];
}

/** A piece of code that can be compared with another. A `branch` spans only its condition. */
export interface Fragment extends Span {
  role: (typeof FRAGMENT_ROLES)[number];
  file: Outline;
  node: Node;
  unit: Unit;
  /** With no comments, and cut at `LONGEST_FRAGMENT`. */
  text: string;
}

export interface Outline {
  path: string;
  language: ParsedLanguage;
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

/** Every node that has a role, outer ones first. */
function nodesByRole(path: string, root: Node, language: ParsedLanguage): [OutlineRole, Node][] {
  const { kindsOf, kinds, is } = language;
  const roles = new Map<string, OutlineRole>([
    ...[...FRAGMENT_ROLES, ...OTHER_ROLES].flatMap((role) =>
      kindsOf(role).map((kind) => [kind, role] as const),
    ),
    ...kindsOf('functionValue').map((kind) => [kind, 'function'] as const),
    ...kindsOf('if').map((kind) => [kind, 'branch'] as const),
  ]);
  return nodesOfKinds({ path, root }, [...roles.keys()]).flatMap((node) => {
    const role = roles.get(kindOf(node)) as OutlineRole;
    const standsAlone = role === 'call' && kinds.statementList && is(node.parent(), 'statementList');
    const played: OutlineRole[] = standsAlone ? ['statement', role] : [role];
    return played.map((each): [OutlineRole, Node] => [each, node]);
  });
}

function unreadSpan(role: OutlineRole, node: Node, language: ParsedLanguage): Span | undefined {
  if (role === 'comment') return spanOf(node);
  const last = role === 'statement' || role === 'attribute' ? language.lastUnread?.(node) : undefined;
  return last ? { ...spanOf(node), end: spanOf(last).end } : undefined;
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
  const [language, root] = [parsedLanguageOf(path), parseFile(path, text)];
  if (!language || !root) return undefined;
  const nodes = nodesByRole(path, root, language);
  if (nodes.length > MOST_NODES) return undefined;
  const code = blank(
    text,
    nodes.flatMap(([role, node]) => unreadSpan(role, node, language) ?? []),
  );

  const errors = root.findAll({ rule: { kind: 'ERROR' } }).map(spanOf);
  const file: Outline = { path, language, code, units: [], errors };
  const rest: Unit = { ...spanOf(root), start: 0, end: text.length, line: 1, file, fragments: [] };
  file.units.push(rest);
  const open: Unit[] = [];
  for (const [role, node] of nodes) {
    if (role === 'comment' || role === 'attribute') continue;
    const span = spanOf(role === 'branch' ? (node.field('condition') ?? node) : node);
    if (code[span.start] === ' ') continue;
    while (span.start >= (open.at(-1)?.end ?? Infinity)) open.pop();
    if (role === 'function') {
      const name = functionName(language, node);
      if (!name) continue;
      open.push({ ...span, file, name, fragments: [] });
      file.units.push(open.at(-1) as Unit);
    } else {
      const unit = open.at(-1) ?? rest;
      const end = Math.min(span.end, span.start + LONGEST_FRAGMENT);
      unit.fragments.push({ ...span, role, file, node, unit, text: code.slice(span.start, end) });
    }
  }
  return file;
}

/** Works a value out once for each fragment or unit, and keeps it no longer than that. */
export function remembered<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, make(key));
    return known.get(key) as Value;
  };
}

export const tokensIn = remembered(({ text, file }: Fragment): string[] => tokensOf(text, file.language));

export const clausesIn = (fragment: Fragment): string[][] => clausesOf(tokensIn(fragment));

/** Equal for two fragments that differ only in layout. */
export const keyOf = (fragment: Fragment): string => `${fragment.role} ${tokensIn(fragment).join(' ')}`;

/** Its whole code, or that of another span of its file. */
export const codeOf = (part: Unit | Fragment, { start, end }: Span = part): string =>
  part.file.code.slice(start, end);

export const tokensInUnit = (unit: Unit): string[] => tokensOf(codeOf(unit), unit.file.language);

export const variablesOf = remembered((unit: Unit): Set<string> => variablesIn(tokensInUnit(unit)));

export const withRole = (fragments: Fragment[], role: Fragment['role']): Fragment[] =>
  fragments.filter((fragment) => fragment.role === role);

export const unitAt = ({ units }: Outline, line: number): Unit =>
  units.findLast((unit) => unit.line <= line && line <= unit.endLine) ?? (units[0] as Unit);
