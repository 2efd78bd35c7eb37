// File names as diff headers spell them.
import { isUtf8 } from 'node:buffer';
import { PatchRefusal } from './file-patch.ts';
import { asUtf8, excerpt } from './text.ts';

const MAX_PATH_BYTES = 1024;
const MAX_NAME_BYTES = 255;
const QUOTED = /^"((?:[^"\\]|\\.)*)"/;
const ESCAPES: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};

export function readName(field: string): string {
  const bytes = unquote(bounded(field));
  if (!isUtf8(Buffer.from(bytes, 'latin1')))
    throw new PatchRefusal(`The name ${excerpt(field)} is not UTF-8.`);
  return asUtf8(bytes);
}

/** Reads what follows `--- ` or `+++ `: a name, then perhaps a time or a revision. */
export function readMarker(field: string): { name: string | null; markedAbsent: boolean } {
  // Pasting turns the tab before the time into spaces.
  const split = bounded(field).search(
    /\t|(?<! ) +(\d{4}-\d\d-\d\d \d\d:|\((revision \d|working copy|nonex)|$)/,
  );
  const name = readName(split < 0 ? field : field.slice(0, split));
  const note = split < 0 ? '' : field.slice(split).trim();
  return {
    name: name === '/dev/null' ? null : name,
    markedAbsent: /^(1970-01-01 |1969-12-31 |\(nonexistent\)|\(revision 0\))/.test(note),
  };
}

/** Reads what follows `diff --git `, where names with spaces are not quoted. */
export function readNamePair(field: string): [string, string] | undefined {
  const middle = (bounded(field).length - 1) / 2;
  const split = [QUOTED.exec(field)?.[0].length, middle, field.indexOf(' b/'), field.indexOf(' ')].find(
    (index) => index !== undefined && field[index] === ' ',
  );
  if (split === undefined) return undefined;
  return [readName(field.slice(0, split)), readName(field.slice(split + 1))];
}

/** The first folder of a name, with its slash. Empty if there is none. */
export const topFolder = (name: string): string => name.slice(0, name.indexOf('/') + 1);

/** The path without `.` and empty parts, if a patch may touch it. */
export function safePath(path: string): string {
  const refuse = (cause: string) =>
    new PatchRefusal(`The path ${JSON.stringify(path.slice(0, 200))} ${cause}.`);
  const parts = path.split('/').filter((part) => part !== '' && part !== '.');
  if (/^(\/|[A-Za-z]:[\\/])/.test(path)) throw refuse("is absolute. Make the diff from the tree's root");
  if (parts.includes('..')) throw refuse(`climbs with "..". Make the diff from the tree's root`);
  if (parts.some((part) => part.toLowerCase() === '.git')) throw refuse('is in .git');
  if (parts.length === 0 || path.includes('\0')) throw refuse('is not a file name');
  if (Buffer.byteLength(path) > MAX_PATH_BYTES || parts.some((p) => Buffer.byteLength(p) > MAX_NAME_BYTES)) {
    throw refuse('is too long');
  }
  return parts.join('/');
}

function unquote(field: string): string {
  const inner = QUOTED.exec(field)?.[1];
  if (inner === undefined) return field;
  return inner.replace(/\\([0-3][0-7]{2}|.)/g, (_, code: string) =>
    code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
  );
}

function bounded(field: string): string {
  // Room for two names with every byte escaped.
  if (field.length > MAX_PATH_BYTES * 10) throw new PatchRefusal(`The path ${excerpt(field)} is too long.`);
  return field;
}
