// Marks each call, `new` and member in a test file. Only there, so every use that is recorded is an outermost one.
import { isField, kindOf, type Node, partsOf } from '../../common/nodes.ts';
import { standsAlone } from './hook/stands-alone.ts';
import { markImport, markLoad } from './mark-imports.ts';
import { FUNCTION_LITERALS, lineOf, type MarkedFile } from './marks.ts';

const MEMBERS = ['member_expression', 'subscript_expression'];
const TRANSPARENT =
  /^(parenthesized_expression|(as|satisfies|non_null|instantiation)_expression|type_assertion)$/;
/** What can give one of the project's objects. */
const OPERANDS = /^(identifier|(member|subscript|call|new|await|ternary|binary)_expression)$/;
/** Runners look for some of these in the text, and the rest are never the project's. */
const FOREIGN_CHAIN = /^(expect|assert|jest|vi|vitest|import\.meta|process|console|JSON|Math)\s*[.(]/;
const FOREIGN_NAME =
  /^(t|expect|assert|jest|vi|vitest|eval|require|module|process|console|JSON|Math|Object|Array)$/;
/** Runners move these above the imports, and forbid outer names in them. */
const HOISTED = /^(jest|vi|vitest)\s*\.\s*(mock|doMock|unmock|hoisted|unstable_mockModule)$/;
const BODIES = [
  ['test', /^((\w{0,2}t\d?|tap|assert)\.)?[xf]?(test|it|specify|tape)(\.\w+)*([(`].*)?$/s],
  ['group', /^(\w+\.)?[xf]?(describe|suite|context)(\.\w+)*([(`].*)?$/s],
  ['setup', /^(\w+\.)?((before|after)(Each|All)?|setup|suiteSetup)$/],
] as const;
const ERROR_FIRST = /^(async\s*)?(function\s*[\w$]*\s*)?\(?\s*_?(e\s*,|(er|err\w*)\b)/;

const isFunctionLiteral = (node: Node): boolean => FUNCTION_LITERALS.includes(kindOf(node));

function unwrapped(node: Node): Node {
  const inner = TRANSPARENT.test(kindOf(node)) && partsOf(node).at(node.kind() === 'type_assertion' ? -1 : 0);
  return inner ? unwrapped(inner) : node;
}

/** A mark would end the chain, and with it the skipping of what follows `?.`. */
function isOptionalChain(node: Node | null | undefined): boolean {
  if (!node?.text().includes('?.')) return false;
  const parts = node.children();
  const continues = [...MEMBERS, 'call_expression', 'non_null_expression'].includes(kindOf(node));
  return continues && (parts.some((part) => part.text() === '?.') || isOptionalChain(parts[0]));
}

function mayBeProjects(node: Node | null): node is Node {
  if (!node || !OPERANDS.test(kindOf(unwrapped(node)))) return false;
  const text = node.text();
  return !FOREIGN_NAME.test(text) && !FOREIGN_CHAIN.test(text) && !isOptionalChain(node);
}

function isCalled(member: Node): boolean {
  let node = member;
  while (TRANSPARENT.test(kindOf(node.parent()))) node = node.parent() as Node;
  // The grammar reads `await a.b<T>()` as a call of `await a.b`.
  while (/^(await|unary)_expression$/.test(kindOf(node.parent()))) node = node.parent() as Node;
  return kindOf(node.parent()) === 'call_expression' && isField(node, 'function');
}

function markMember(file: MarkedFile, member: Node): void {
  const [object, property] = [member.field('object'), member.field('property')];
  if (!mayBeProjects(object) || kindOf(property) === 'private_property_identifier') return;
  if (/^jsx_(opening|closing|self_closing)_/.test(kindOf(member.parent()))) return;
  const kind = isCalled(member) ? 'method' : 'member';
  // A constant enum is gone once compiled.
  if (kind === 'member' && file.isTyped && /^[A-Z][\w$]*\.[A-Z][\w$]*$/.test(member.text())) return;
  file.mark(object, kind, lineOf(property ?? member));
}

/** Tells whether the call declares a test, a group or a setup. */
function markBody(file: MarkedFile, callee: string, args: Node[]): boolean {
  const role = BODIES.find(([, pattern]) => pattern.test(callee))?.[0];
  const [title] = args;
  const body = args.find(isFunctionLiteral) ?? (/^(it|test)$/.test(callee) && args.length === 2 && args[1]);
  if (!role || !title || !body || args.some((node) => node.kind() === 'spread_element')) return false;
  if (title !== body) file.mark(title, 'title', 0);
  file.mark(body, 'body', `'${role}'`);
  return true;
}

function markCall(file: MarkedFile, call: Node, callee: Node): void {
  const [name, args] = [callee.text(), partsOf(call.field('arguments'))];
  const isTagged = kindOf(call.field('arguments')) === 'template_string';
  if (!isTagged && markBody(file, name, args)) return;
  const last = args.at(-1);
  if (
    last &&
    isFunctionLiteral(last) &&
    ERROR_FIRST.test(last.text()) &&
    !/\b(on|once|use|catch|forEach|map|filter)$/.test(name)
  )
    file.mark(last, 'callback', 0);
  const isMethod = MEMBERS.includes(kindOf(unwrapped(callee))) || callee.kind() === 'await_expression';
  if (!isMethod && mayBeProjects(callee)) file.mark(callee, 'function', lineOf(call));
}

function markNew(file: MarkedFile, node: Node): void {
  const maker = node.field('constructor');
  if (!mayBeProjects(maker)) return;
  file.surround(maker, ' (', ')');
  file.mark(maker, 'function', lineOf(node));
}

function markDestructuring(file: MarkedFile, declarator: Node): void {
  const [pattern, value] = [declarator.field('name'), declarator.field('value')];
  if (pattern?.kind() !== 'object_pattern' || pattern.text().includes('...') || !mayBeProjects(value)) return;
  if (!/^(require|await import)\(/.test(value.text())) file.mark(value, 'member', lineOf(value));
}

/** A function that a test hands over keeps its text, for the project to read and for a probe to copy. */
function isHandedOver(literal: Node): boolean {
  const holder = literal.parent();
  const callee =
    holder?.kind() === 'arguments' ? (holder.parent()?.field('function')?.text() ?? '') : undefined;
  if (callee === undefined ? holder?.kind() !== 'pair' : /\b(then|forEach|map)$/.test(callee)) return false;
  return !BODIES.some(([, pattern]) => pattern.test(callee ?? '')) && standsAlone(literal.text());
}

/** Marks one node, and tells whether what it holds is to be marked too. */
function markNode(file: MarkedFile, node: Node): boolean {
  const kind = kindOf(node);
  if (FUNCTION_LITERALS.includes(kind)) return !isHandedOver(node);
  if (MEMBERS.includes(kind)) markMember(file, node);
  else if (kind === 'new_expression') markNew(file, node);
  else if (kind === 'variable_declarator') markDestructuring(file, node);
  else if (kind === 'import_statement') markImport(file, node);
  else {
    const callee = kind === 'call_expression' && node.field('function');
    if (!callee || HOISTED.test(callee.text())) return false;
    if (/^(require|import)$/.test(callee.text())) markLoad(file, node, callee.text());
    else markCall(file, node, callee);
  }
  return true;
}

export function markTests(file: MarkedFile): void {
  // What we cannot parse we might break.
  if (file.find(['ERROR']).length > 0) return;
  const marked = ['call_expression', 'new_expression', 'variable_declarator', 'import_statement', ...MEMBERS];
  const typed = [
    'type_query',
    'object_type',
    'interface_declaration',
    'extends_type_clause',
    'enum_declaration',
    'ambient_declaration',
  ];
  const passedOver = ['decorator', ...(file.isTyped ? typed : [])];
  let resumeAt = 0;
  for (const node of file.find([...marked, ...FUNCTION_LITERALS, ...passedOver])) {
    const { start, end } = node.range();
    if (start.index >= resumeAt && !markNode(file, node)) resumeAt = end.index;
  }
  if (file.isTyped) file.stopTypeChecks();
}
