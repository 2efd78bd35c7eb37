import { range } from 'es-toolkit/math';
import { isComment, type Node } from '../../languages/common/nodes.ts';
import { functionName } from '../function-name.ts';
import { type ParsedLanguage, parsedLanguageOf } from '../grammars.ts';
import { parseFile } from '../parse.ts';
import { type PatchedFile, writtenLines } from './patched-file.ts';

/** A patched file in a language that we can parse. */
export interface ParsedSource extends PatchedFile {
  language: ParsedLanguage;
  root: Node;
  /** The lines, from 1, that the patch wrote. */
  written: ReadonlySet<number>;
}

const LONGEST_NAME = 80;

export const firstLine = (node: Node): number => node.range().start.line + 1;
export const lastLine = (node: Node): number => node.range().end.line + 1;
export const linesOf = (node: Node): number[] => range(firstLine(node), lastLine(node) + 1);
export const isFunction = (language: ParsedLanguage, node: Node): boolean =>
  language.is(node, 'function', 'functionValue', 'closure');

export function readSource(file: PatchedFile): ParsedSource | undefined {
  const [language, root] = [parsedLanguageOf(file.path), parseFile(file.path, file.text)];
  return language && root && { ...file, language, root, written: writtenLines(file) };
}

/** The nodes that have a part on any of these lines, in the file's order. */
export function nodesOn(root: Node, lines: Iterable<number>, skips?: (node: Node) => boolean): Node[] {
  const wanted = [...lines];
  const found: Node[] = [];
  // No recursion, since a patch chooses how deep its tree is.
  for (let open = [root], node = open.pop(); node; node = open.pop()) {
    const [first, last] = [firstLine(node), lastLine(node)];
    if (!wanted.some((line) => line >= first && line <= last) || skips?.(node)) continue;
    found.push(node);
    for (const child of node.children().reverse()) open.push(child);
  }
  return found;
}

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

export const isWritten = ({ written }: ParsedSource, node: Node): boolean =>
  linesOf(node).every((line) => written.has(line));

/** The innermost function with a name that holds all of these lines. */
export function functionAround(
  { root, language }: ParsedSource,
  first: number,
  last: number,
): string | undefined {
  return nodesOn(root, [first])
    .filter((node) => isFunction(language, node) && lastLine(node) >= last)
    .map((node) => functionName(language, node))
    .findLast(Boolean)
    ?.slice(0, LONGEST_NAME);
}
