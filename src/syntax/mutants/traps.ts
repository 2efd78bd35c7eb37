import type { Node } from '../../languages/common/nodes.ts';
import type { Replacement } from './patched-file.ts';
import type { ParsedSource } from './source.ts';

const insert = (at: number, text: string): Replacement => ({ start: at, end: at, text });

/** What makes a statement kill the process that reaches it. */
export function trapBefore(
  { language: { is, mutation }, text }: ParsedSource,
  statement: Node,
): Replacement[] {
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
export function trapInside({ language }: ParsedSource, expression: Node): Replacement[] {
  const { start, end } = expression.range();
  const [before = '', after = ''] = language.mutation.trapAround ?? [];
  return [insert(start.index, before), insert(end.index, after)];
}
