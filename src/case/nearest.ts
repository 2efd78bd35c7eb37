import { readdir } from 'node:fs/promises';
import { isAbsolute, parse, resolve } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { quote } from './problem.ts';

/** The candidate that `word` is probably a slip for. Letter case and separators do not count. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const typed = bare(word);
  let best: string | undefined;
  let bound = 4;
  for (const candidate of candidates) {
    const meant = bare(candidate);
    if (Math.abs(meant.length - typed.length) >= bound) continue;
    const edits = isOneSwap(typed, meant) ? 1 : distance(typed, meant);
    const isClose = 3 * edits <= Math.max(typed.length, meant.length);
    if (isClose && edits < bound) [best, bound] = [candidate, edits];
  }
  return best;
}

/** A sentence to append to a message, or nothing. */
export function didYouMean(suggestion: string | undefined): string {
  return suggestion === undefined ? '' : ` Did you mean ${quote(suggestion)}?`;
}

function bare(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, '');
}

// Levenshtein counts `rnu` as two edits from `run`, too many for so short a word.
function isOneSwap(a: string, b: string): boolean {
  const at = a.split('').findIndex((letter, index) => letter !== b[index]);
  return at >= 0 && a.slice(0, at) + a.charAt(at + 1) + a.charAt(at) + a.slice(at + 2) === b;
}

/** An existing path that `path`, relative to `folder`, is probably a slip for. */
export async function nearPath(folder: string, path: string): Promise<string | undefined> {
  const found: string[] = [];
  let parent = isAbsolute(path) ? '/' : folder;
  for (const typed of path.split(/[/\\]/)) {
    const names = ['', '.', '..'].includes(typed) ? [typed] : await namesIn(parent);
    const name =
      names.find((candidate) => candidate === typed) ??
      nearest(typed, names) ??
      names.find((candidate) => parse(candidate).name === parse(typed).name);
    if (name === undefined) return undefined;
    found.push(name);
    parent = resolve(parent, name);
  }
  const suggestion = found.join('/');
  return suggestion === path ? undefined : suggestion;
}

/** Nothing, where the folder cannot be listed. */
export function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}
