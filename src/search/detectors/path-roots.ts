// Where a probe is meant to stay, worked out from where valid inputs took it.
import type { Json } from '../../languages/common/worker/protocol.ts';
import { stringsOf, unescaped } from './values.ts';

/** An absolute path, name by name. */
export type Names = string[];

export const namesOf = (path: string): Names => path.split('/').filter(Boolean);

/** Whether an input holds a file's name, with or without its extension. */
export function namer(input: Json): (name: string) => boolean {
  const parts = new Set(stringsOf(input).flatMap((text) => unescaped(text).split(/[/\\?&=#\0]/)));
  return (name) => parts.has(name) || (name.indexOf('.') > 0 && parts.has(name.replace(/\.[^.]*$/, '')));
}

/** The folders above each name that the input chose, the outermost first. */
export function foldersAboveInput(path: Names, input: Json): Names[] {
  const isNamed = namer(input);
  return path.flatMap((name, index) => (isNamed(name) ? [path.slice(0, index)] : []));
}

/**
 * The index at which `path` turns away from `root`: `root.length` if it never does, and -1 if that cannot be told.
 * Temporary folders get a new name in each run, so a name that looks generated matches its like.
 */
export function partingOf(path: Names, root: Names, isChosen: (name: string) => boolean): number {
  for (const [index, usual] of root.entries()) {
    const name = path[index];
    if (name === usual) continue;
    if (name === undefined || isChosen(name) || name.startsWith(usual)) return index;
    if (/\d/.test(name) && /\d/.test(usual)) continue;
    if (root[index - 1] !== 'tmp') return index;
    if (name.length !== usual.length) return -1;
  }
  return root.length;
}
