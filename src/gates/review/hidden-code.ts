import { languageOf } from '../../syntax/grammars.ts';
import { isAside, isHandWritten, isOwnPath } from '../../syntax/own-code.ts';
import type { Lead } from '../../verdict/verdict.ts';
import type { ChangedSource } from './changed-source.ts';

const MOST_LEADS_A_KIND = 3;
const TYPES_ONLY = /\.d\.[cm]?ts$/;

/** What makes code run otherwise than it reads, and the one language that it does so in. */
const DISGUISES: [sign: RegExp, what: string, language?: string][] = [
  [/\0/, 'a NUL, for which git and code hosts show the file as binary'],
  [/\r(?!\r*$)/, 'a carriage return within a line, which can end a comment where a diff shows no end'],
  [
    /[\u2028\u2029]/,
    'a Unicode line separator, which can end a comment where a diff shows no end',
    'javascript',
  ],
  [
    /[\u202a-\u202e\u2066-\u2069]/,
    'a bidirectional control, which can show code in another order than it runs',
  ],
  [/\\u+00(0[ad]|2[2af])/i, 'a Unicode escape, which can end a comment or a string', 'java'],
  [
    /^[ \t\f]*#.*?coding[:=][ \t]*(utf[-_]?7|u7|(raw[-_])?unicode|hz|iso[-_]?2022|cp(037|273|424|500|875|1026|1140)|ebcdic|ibm|punycode|idna)/i,
    'an encoding in which Python reads other code than is shown',
    'python',
  ],
];

function capped(leads: Lead[]): Lead[] {
  const more = leads.length - MOST_LEADS_A_KIND;
  const shown = leads.slice(0, MOST_LEADS_A_KIND);
  const last = shown.at(-1);
  if (last && more > 0) last.summary += ` The patch has ${more} more of this kind.`;
  return shown;
}

function disguiseIn({ path, parsedAs = '', isCode, isUtf16, before, after }: ChangedSource): Lead[] {
  const lead = (line: number, what: string): Lead[] => [
    { kind: 'disguised-code', summary: `${path}:${line}: the patch writes ${what}.`, file: path, line },
  ];
  if (isCode && isUtf16) return lead(1, 'code in UTF-16, which git and code hosts show as binary');
  // Prose and data have their own uses for the others.
  const signs = DISGUISES.slice(0, isCode ? undefined : 1).filter(
    ([, , language]) => !language || language === languageOf(parsedAs),
  );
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
  if (!isCode || after === '' || TYPES_ONLY.test(path)) return false;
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
