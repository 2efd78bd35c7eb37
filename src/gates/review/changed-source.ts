import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isSource } from '../../evidence/changed-files.ts';
import { contentOf, decodeSource, encodingOf, isCode } from '../../patch/source-text.ts';
import type { FileTexts } from '../../syntax/edits.ts';
import { PARSED_LANGUAGES, parsedLanguageOf } from '../../syntax/grammars.ts';
import type { Lead } from '../../verdict/verdict.ts';
import type { TreeEdit } from '../../workspace/lay.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** It ends a line, and so a comment, in most languages. */
const LONE_CR = /\r(?!\n)/g;

/** A file that a patch changes. One that is not text has no texts. */
export interface ChangedSource extends FileTexts {
  content: ReturnType<typeof contentOf>;
  isCode: boolean;
  isUtf16: boolean;
  /** A name that tells the parser its language, if it is in one that is parsed. */
  parsedAs?: string;
}

/** Never follows a link: the patch chose where its links lead. */
const bytesAt = (file: string): Buffer => (lstatSync(file).isFile() ? readFileSync(file) : Buffer.alloc(0));

function nameForParser(path: string, text: string): string | undefined {
  if (parsedLanguageOf(path)) return path;
  const grammar = PARSED_LANGUAGES.find(({ files }) => files?.shebang?.test(text))?.grammars[0];
  return grammar && `${path}.${grammar.extensions.split(' ')[0]}`;
}

export function readChanged({ source }: Workspace, edit: TreeEdit): ChangedSource {
  const { path } = edit;
  const old = source.files.has(path) ? bytesAt(join(source.folder, path)) : Buffer.alloc(0);
  const bytes =
    edit.action === 'copy' ? bytesAt(edit.from) : Buffer.from(edit.action === 'write' ? edit.text : '');
  const content = contentOf(path, bytes);
  const holdsCode = isCode(path, bytes) || isSource(path);
  const about = { path, content, isCode: holdsCode, isUtf16: encodingOf(bytes) !== undefined };
  if (content !== 'text') return { ...about, before: '', after: '' };
  const [before, after] = [contentOf(path, old) === 'text' ? decodeSource(old) : '', decodeSource(bytes)];
  return { ...about, before, after, parsedAs: nameForParser(path, after) };
}

/** The file with its lines as its language sees them. */
export function forParser({ path, parsedAs = path, before, after }: ChangedSource): FileTexts {
  const lineEnds = parsedLanguageOf(parsedAs)?.files?.lineEnds ?? LONE_CR;
  return { path: parsedAs, before: before.replace(lineEnds, '\n'), after: after.replace(lineEnds, '\n') };
}

/** Takes a lead on what `forParser` gave back to the file's own name, and to its line in a diff. */
export function inOwnFile(lead: Lead, files: ChangedSource[]): Lead {
  const file = files.find(({ parsedAs }) => parsedAs === lead.file);
  if (!file || !lead.line) return lead;
  const offset = forParser(file)
    .after.split('\n', lead.line - 1)
    .reduce((sum, { length }) => sum + length + 1, 0);
  const line = file.after.slice(0, offset).split('\n').length;
  const summary = lead.summary.replace(`${lead.file}:${lead.line}`, () => `${file.path}:${line}`);
  return { ...lead, summary, file: file.path, line };
}
