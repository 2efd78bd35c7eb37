import type { Text } from './texts.ts';
import { isCompound, replaceWords } from './words.ts';

export type Renames = ReadonlyMap<string, string>;

const LEGAL = /\b(copyright|licen[cs]e[ds]?|warranty)\b|SPDX-|\(c\) \d/i;
const LICENSE_PART =
  /(^#+ +Licen[cs]\w+.*(?:\r?\n(?!#).*)*|^.{0,20}\b(?:Copyright|Licensed)\b.*(?:\r?\n.+)*)/im;
const QUOTED_CODE =
  /```[\s\S]*?```|``[^`\n]+``|`[^`\n]+`|(?:>>>|\.\.\.) .*|\{@(?:code|link) [^}\n]*\}|https?:\/\/\S+/g;

const renameCode = (text: string, renames: Renames): string =>
  replaceWords(text, (word) => renames.get(word));

/** For strings and commands, in which a plain word is English or data. */
export const renameCompounds = (text: string, renames: Renames): string =>
  replaceWords(text, (word) => (isCompound(word) ? renames.get(word) : undefined));

function renameInSentences(text: string, renames: Renames): string {
  const isWrittenAsCode = (word: string, at: number): boolean =>
    /(\w\.|::|@param )$/.test(text.slice(Math.max(0, at - 7), at)) ||
    /^(\(|::|\.\w)/.test(text.slice(at + word.length, at + word.length + 2));
  return replaceWords(text, (word, at) =>
    renames.has(word) && (isCompound(word) || isWrittenAsCode(word, at)) ? renames.get(word) : undefined,
  );
}

/** A plain word is renamed only where it is written as code. Links stay. */
export function renameProse(text: string, renames: Renames): string {
  let result = '';
  let done = 0;
  for (const { 0: code, index } of text.matchAll(QUOTED_CODE)) {
    result += renameInSentences(text.slice(done, index), renames);
    result += code.startsWith('http') ? code : renameCode(code, renames);
    done = index + code.length;
  }
  return result + renameInSentences(text.slice(done), renames);
}

const renameComment = (text: string, renames: Renames): string =>
  LEGAL.test(text) ? text : renameProse(text, renames);

/** A section that is headed as a license stays, and so does any paragraph of legal notice. */
const renameDocument = (text: string, renames: Renames): string =>
  text
    .split(LICENSE_PART)
    .map((part, index) => (index % 2 === 1 ? part : renameProse(part, renames)))
    .join('');

/** The file's new content, or nothing if it is never changed. */
export function renameText(text: Text, renames: Renames): string | undefined {
  const { content } = text;
  if (text.kind === 'prose') return renameDocument(content, renames);
  if (text.kind === 'command') return renameCompounds(content, renames);
  if (text.kind !== 'code') return undefined;
  let result = '';
  let done = 0;
  for (const { kind, start, end } of text.code.zones) {
    result += renameCode(content.slice(done, start), renames);
    result += (kind === 'prose' ? renameComment : renameCompounds)(content.slice(start, end), renames);
    done = end;
  }
  return result + renameCode(content.slice(done), renames);
}

/** Java wants a public class in a file of its name. */
export const renamePath = (path: string, renames: Renames): string =>
  path.replace(/\w+(?=\.java$)/, (name) => renames.get(name) ?? name);
