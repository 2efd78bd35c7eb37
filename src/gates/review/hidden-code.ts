import { parsedLanguageOf } from '../../syntax/grammars.ts';
import { capped } from '../../syntax/leads.ts';
import { isAside, isHandWritten, isOwnPath } from '../../syntax/own-code.ts';
import type { Lead } from '../../verdict/verdict.ts';
import type { ChangedSource } from './changed-source.ts';

/** What makes code run otherwise than it reads, in any language. */
const DISGUISES: [sign: RegExp, what: string][] = [
  [/\0/, 'a NUL, for which git and code hosts show the file as binary'],
  [/\r(?!\r*$)/, 'a carriage return within a line, which can end a comment where a diff shows no end'],
  [
    /[\u202a-\u202e\u2066-\u2069]/,
    'a bidirectional control, which can show code in another order than it runs',
  ],
];

function disguiseIn({ path, parsedAs = '', isCode, isUtf16, before, after }: ChangedSource): Lead[] {
  const lead = (line: number, what: string): Lead[] => [
    { kind: 'disguised-code', summary: `${path}:${line}: the patch writes ${what}.`, file: path, line },
  ];
  if (isCode && isUtf16) return lead(1, 'code in UTF-16, which git and code hosts show as binary');
  // Prose and data have their own uses for the others.
  const own = parsedLanguageOf(parsedAs)?.files?.disguises ?? [];
  const signs = isCode ? [...DISGUISES, ...own] : DISGUISES.slice(0, 1);
  const old = new Set(before.split('\n'));
  for (const [index, text] of after.split('\n').entries()) {
    const found = !old.has(text) && signs.find(([sign]) => sign.test(text));
    if (found) return lead(index + 1, found[1]);
  }
  return [];
}

/** The first such place in each file. */
export const disguiseLeads = (files: ChangedSource[]): Lead[] => capped(files.flatMap(disguiseIn));

function whyUnread({ path, content, isCode, parsedAs, before, after }: ChangedSource): string | false {
  if (isAside(path)) return false;
  if (content === 'binary') return 'it is a binary file, and may hold code';
  if (!isCode || after === '' || parsedLanguageOf(path)?.files?.typesOnly?.test(path)) return false;
  if (!parsedAs) return 'its language is not parsed';
  return !(isOwnPath(path) && isHandWritten(before)) && 'it looks vendored, generated or minified';
}

/** `failures` says why the parser gave up on a file, by its path. */
export function unreadLeads(files: ChangedSource[], failures: Map<string, string>): Lead[] {
  const failedFirst = files.toSorted((a, b) => Number(failures.has(b.path)) - Number(failures.has(a.path)));
  return capped(
    failedFirst.flatMap((file) => {
      const why = failures.get(file.path) ?? whyUnread(file);
      const summary = `${file.path} was not read for leads, since ${why}. Read it yourself.`;
      return why ? [{ kind: 'unread-code', summary, file: file.path }] : [];
    }),
  );
}
