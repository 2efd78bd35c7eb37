import type { Node } from '../../languages/common/nodes.ts';
import type { Replacement } from './patched-file.ts';
import { firstLine, lastLine, type ParsedSource } from './source.ts';

/** One small change to what a patch wrote. */
export interface Mutation extends Replacement {
  /** The lines, from 1, that it touches in the patched file. */
  lines: [first: number, last: number];
  /** The end of "a patch like this one, but", such as "with `>=` in place of `>`". */
  difference: string;
}

/** `nodes` are those with a part on a line that the patch wrote. */
export type Operator = (source: ParsedSource, nodes: Node[]) => Mutation[];

const LONGEST_QUOTE = 60;

export function quoted(code: string): string {
  const line = code.trim().replace(/\s+/g, ' ');
  return `\`${line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE)}…` : line}\``;
}

export const mutation = (node: Node, text: string, difference?: string): Mutation => ({
  start: node.range().start.index,
  end: node.range().end.index,
  text,
  lines: [firstLine(node), lastLine(node)],
  difference: difference ?? `with ${quoted(text)} in place of ${quoted(node.text())}`,
});
