import { isComment, type Node } from '../../languages/common/nodes.ts';
import type { ParsedLanguage } from '../grammars.ts';
import { firstLine, lastLine, nodesOn } from './source.ts';

/** The tokens of code that have a part on these lines. A string is one, as its parts leave some of its text out. */
export function tokensOn({ is, mutation }: ParsedLanguage, root: Node, lines: Iterable<number>): Node[] {
  const isInert = (node: Node): boolean =>
    isComment(node) || is(node, 'inert') || mutation.isInert?.(node) === true;
  const isInString = (node: Node): boolean =>
    is(node.parent(), 'string') && node.parent()?.isNamed() === true;
  return nodesOn(root, lines, (node) => isInert(node) || isInString(node)).filter(
    (node) => (node.isLeaf() || is(node, 'string')) && node.text().trim() !== '',
  );
}

/** Equal for two stretches of code that differ only in layout, comments and imports. */
export function gistOf(language: ParsedLanguage, root: Node, lines: number[]): string {
  const startsStatement = (token: Node): boolean =>
    token
      .ancestors()
      .some(
        (node) =>
          language.is(node.parent(), 'indented') && node.range().start.index === token.range().start.index,
      );
  return tokensOn(language, root, lines)
    .map((token) => {
      const depth = language.kinds.indented && startsStatement(token) ? token.ancestors().length : '';
      const ownLines = token
        .text()
        .split(/\r?\n/)
        .filter(
          (_, index) => firstLine(token) === lastLine(token) || lines.includes(firstLine(token) + index),
        );
      return `${depth} ${ownLines.join('\n')}`;
    })
    .join('\0');
}
