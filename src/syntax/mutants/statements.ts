import { isField, kindOf, type Node, partsOf } from '../../languages/common/nodes.ts';
import type { ParsedLanguage } from '../grammars.ts';
import { inUsualWords } from '../tokens.ts';
import type { Replacement } from './patched-file.ts';
import { onlyRefuses } from './refusals.ts';
import {
  firstLine,
  functionAround,
  isFunction,
  lastLine,
  linesOf,
  nodesOn,
  type ParsedSource,
  tokensOn,
} from './source.ts';

/** A statement that the patch wrote, whole or in part. */
export interface Statement {
  path: string;
  /** The function that it is in. */
  within?: string;
  /** The lines of code that the patch wrote of it, less those of the statements inside it. */
  written: number[];
  /** A coverage tool may credit it to any of these. */
  lines: number[];
  refuses: boolean;
  trap: Replacement[];
}

const HEADER_FIELDS = ['initializer', 'init', 'condition', 'increment', 'update'];
const SILENT_WORDS = /^(else|export|default|do|unsafe)$/;

const hasValue = (node: Node): boolean => !/^static\b/.test(node.text()) && /[=({]/.test(node.text());

const isStructure = ({ is }: ParsedLanguage, node: Node): boolean =>
  node.isNamed() && is(node, 'function', 'class', 'block', 'else', 'case', 'handler', 'structure');

function isStatement(node: Node, language: ParsedLanguage): boolean {
  if (!node.isNamed() || isStructure(language, node)) return false;
  const { is, kinds, mutation } = language;
  if (kinds.statementList) return is(node.parent(), 'statementList');
  return (
    mutation.isStatement?.(node) ??
    (is(node, 'statement', 'step') && !HEADER_FIELDS.some((name) => isField(node, name)))
  );
}

function statementOf(token: Node, language: ParsedLanguage): Node | undefined {
  // A function that is a value belongs to the statement that makes it.
  const found = [token, ...token.ancestors()].find(
    (node) => isStructure(language, node) || isStatement(node, language),
  );
  if (!found || !isStatement(found, language)) return undefined;
  if (kindOf(found).endsWith('declaration') && !hasValue(found)) return undefined;
  return language.isInterpreted || found.ancestors().some((node) => isFunction(language, node))
    ? found
    : undefined;
}

/**
 * The one-expression bodies of functions that are kept under a name. The statement that makes such a function
 * runs on load, which says nothing of its body. A callback goes by the statement that passes it.
 */
const expressionBodies = ({ root, written, language: { is } }: ParsedSource): Node[] =>
  nodesOn(root, written).filter(
    (node) =>
      is(node.parent(), 'shortFunction') &&
      isField(node, 'body') &&
      !is(node, 'block') &&
      is(node.parent()?.parent(), 'namesValue', 'definition'),
  );

/** From its start to where its body starts. */
function ownLines(language: ParsedLanguage, node: Node): number[] {
  const [first, last] = [firstLine(node), lastLine(node)];
  const all = linesOf(node);
  const body = nodesOn(node, [last]).find((part) => part.isNamed() && language.is(part, 'body'));
  const inner =
    node.field('consequence') ?? partsOf(node)[0]?.field('consequence') ?? node.field('body') ?? body;
  return inner ? all.filter((line) => line === first || line < firstLine(inner)) : all;
}

const insert = (at: number, text: string): Replacement => ({ start: at, end: at, text });

/** What makes a statement kill the process that reaches it. */
function trapBefore({ language: { is, mutation }, text }: ParsedSource, statement: Node): Replacement[] {
  const parent = statement.parent();
  const node = parent && is(parent, 'prefix') ? parent : statement;
  const [start, end] = [node.range().start.index, node.range().end.index];
  const placed = mutation.placeTrap?.(node, text.slice(text.lastIndexOf('\n', start) + 1, start));
  if (placed) return [insert(start + placed[0], placed[1])];
  return is(node.parent(), 'holdsOne')
    ? [insert(start, `{ ${mutation.trap} `), insert(end, ' }')]
    : [insert(start, `${mutation.trap} `)];
}

/** The same for an expression. */
function trapInside({ language }: ParsedSource, expression: Node): Replacement[] {
  const { start, end } = expression.range();
  const [before = '', after = ''] = language.mutation.trapAround ?? [];
  return [insert(start.index, before), insert(end.index, after)];
}

/** The statements on the lines that a patch wrote. A line goes by the first statement on it. */
export function writtenStatements(source: ParsedSource): Statement[] {
  const { path, root, written, language } = source;
  const statements = new Map<number, Statement>();
  const placed = new Set<number>();
  const bodies = expressionBodies(source);
  for (const token of tokensOn(language, root, written)) {
    const [line, text] = [firstLine(token), inUsualWords(token.text(), language)];
    if (!written.has(line) || placed.has(line) || !/[\p{L}\d_$'"`]/u.test(text) || SILENT_WORDS.test(text))
      continue;
    const statement = statementOf(token, language);
    const body = bodies.find(
      (each) =>
        line >= firstLine(each) &&
        line <= lastLine(each) &&
        (!statement || statement.range().start.index < each.range().start.index),
    );
    const node = body ?? statement;
    if (!node) continue;
    placed.add(line);
    const known = statements.get(node.id());
    if (known) known.written.push(line);
    else
      statements.set(node.id(), {
        path,
        within: functionAround(source, line, line),
        written: [line],
        // A tool would credit such a body with the making of its function, so only a trap can tell.
        lines: body ? [] : ownLines(language, node),
        refuses: onlyRefuses(source, node),
        trap: body ? trapInside(source, body) : trapBefore(source, node),
      });
  }
  return [...statements.values()];
}
