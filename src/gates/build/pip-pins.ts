import { dirname, join } from 'node:path';
import type { Case } from '../../case/case.ts';

const PINNED = /^[A-Za-z0-9][\w.-]*(\[[\w,.-]+\])?==[\w.!+]+( *;[\w .<>=!'"()]+?)?( +--hash=\w+:\w+)*$/;
const NAMED_LIST = /(?:^|\s)(?:-r\s*|--requirement[\s=]+)['"]?([^\s'";&|)]+)/g;

const linesOf = (text: string): string[] =>
  text
    .replace(/\\\r?\n/g, ' ')
    .split(/\r?\n/)
    .map((line) => line.replace(/(^|\s)#.*/, '').trim())
    .filter(Boolean);

const packageOf = (line: string): string | undefined =>
  /^[A-Za-z0-9][\w.-]*/
    .exec(line)?.[0]
    .toLowerCase()
    .replace(/[_.-]+/g, '-');

/** The lists that `setup` names, and those that they name. A pin in any other list would never be installed for real. */
export function listsOfSetup(
  { setup = '', workdir }: Pick<Case, 'setup' | 'workdir'>,
  read: (path: string) => string,
): Set<string> {
  const named = (text: string, folder: string): string[] =>
    Array.from(text.matchAll(NAMED_LIST), ([, path = '']) => join(folder, path));
  const lists = new Set(named(setup, workdir));
  for (const list of lists)
    for (const inner of named(linesOf(read(list)).join('\n'), dirname(list))) lists.add(inner);
  return lists;
}

/** A list's lines, if each is a pin and none was dropped: a dropped package would stay installed, and hide its loss. */
export function pinsToInstall(before: string, after: string): string[] | undefined {
  const lines = linesOf(after);
  const kept = new Set(lines.map(packageOf));
  const dropsNone = linesOf(before).every((line) => kept.has(packageOf(line)));
  return dropsNone && lines.every((line) => PINNED.test(line)) ? lines : undefined;
}
