import type { Node } from '../parse.ts';
import { firstLine, isComment, isFunction, kindOf, lastLine, nodesOn, partsOf } from './source.ts';

const DECLARES_ONLY =
  /^((future_)?import(_from)?_(statement|declaration)|use_declaration|preproc_include|package_(clause|declaration)|(interface|ambient)_declaration|type_(alias_declaration|annotation))$/;

const isDocstring = (node: Node): boolean =>
  kindOf(node) === 'expression_statement' && partsOf(node).map(kindOf).join() === 'string';

const isPrototype = (node: Node): boolean =>
  kindOf(node) === 'declaration' &&
  kindOf(node.field('declarator')) === 'function_declarator' &&
  !node.ancestors().some(isFunction);

/** What can come and go with no effect on a program that still builds. */
const isInert = (node: Node): boolean =>
  isComment(node) || DECLARES_ONLY.test(kindOf(node)) || isDocstring(node) || isPrototype(node);

/** A string counts as one token, as its parts leave some of its text out. */
const isText = (node: Node | null): boolean => /string(_literal)?$/.test(kindOf(node));

/** The tokens of code that have a part on these lines. */
export const tokensOn = (root: Node, lines: Iterable<number>): Node[] =>
  nodesOn(
    root,
    lines,
    (node) => isInert(node) || (isText(node.parent()) && node.parent()?.isNamed() === true),
  ).filter((node) => (node.isLeaf() || isText(node)) && node.text().trim() !== '');

/** Equal for two stretches of code that differ only in layout, comments and imports. */
export function gistOf(root: Node, lines: number[], indentationMatters: boolean): string {
  const startsStatement = (token: Node): boolean =>
    token
      .ancestors()
      .some(
        (node) =>
          /^(block|module)$/.test(kindOf(node.parent())) &&
          node.range().start.index === token.range().start.index,
      );
  return tokensOn(root, lines)
    .map((token) => {
      const depth = indentationMatters && startsStatement(token) ? token.ancestors().length : '';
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
