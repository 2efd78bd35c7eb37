import type { Node } from '../../languages/common/nodes.ts';
import type { Hunk } from '../../patch/hunks.ts';
import type { ParsedLanguage } from '../grammars.ts';
import { parseFile } from '../parse.ts';
import type { Mutation, Operator } from './operator.ts';
import { linesFrom } from './patched-file.ts';
import { firstLine, lastLine, type ParsedSource, tokensOn } from './source.ts';

function revert({ text, root, language }: ParsedSource, { patchedLine, removed, added }: Hunk): Mutation {
  const lines = text.split(/(?<=\n)/);
  const offsetOf = (line: number): number => lines.slice(0, line - 1).join('').length;
  const ending = text.includes('\r\n') ? '\r\n' : '\n';
  const start = offsetOf(patchedLine);
  const isOpenLine = start > 0 && text[start - 1] !== '\n';
  const tokens = tokensOn(language, root, linesFrom(patchedLine, added.length));
  const [first, last] = [tokens[0], tokens.at(-1)];
  const here = Math.max(1, Math.min(patchedLine, lines.length));
  return {
    start,
    end: offsetOf(patchedLine + added.length),
    text: (isOpenLine ? ending : '') + removed.map((line) => line + ending).join(''),
    lines:
      first && last
        ? [Math.max(here, firstLine(first)), Math.min(lastLine(last), patchedLine + added.length - 1)]
        : [here, here],
    difference:
      added.length === 0
        ? 'that keeps the lines which it removes'
        : removed.length === 0
          ? 'without the lines that it adds'
          : "with the base's code",
  };
}

/** Equal for two stretches of code that differ only in layout, comments and imports. */
function gistOf(language: ParsedLanguage, root: Node, lines: number[]): string {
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
      const [first, tokenLines] = [firstLine(token), token.text().split(/\r?\n/)];
      const ownLines = tokenLines.filter((_, at) => first === lastLine(token) || lines.includes(first + at));
      return `${depth} ${ownLines.join('\n')}`;
    })
    .join('\0');
}

function changesCode({ root, language }: ParsedSource, base: Node, hunk: Hunk): boolean {
  const gist = (tree: Node, first: number, { length }: string[]): string =>
    gistOf(language, tree, linesFrom(first, length));
  return gist(base, hunk.line, hunk.removed) !== gist(root, hunk.patchedLine, hunk.added);
}

/** The hunks that change more than layout, comments and imports. */
export function hunksOfCode(source: ParsedSource): Hunk[] {
  const base = parseFile(source.path, source.baseText);
  return source.hunks.filter((hunk) => !base || changesCode(source, base, hunk));
}

/** Takes back each run of changed lines. */
export const revertHunk: Operator = (source) => hunksOfCode(source).map((hunk) => revert(source, hunk));
