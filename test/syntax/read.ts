import { readLeads } from '../../src/syntax/read-leads.ts';
import type { Lead } from '../../src/verdict/verdict.ts';

export type Tree = Record<string, string>;
/** In the first file of a tree, the first of one text becomes another. */
export type Swap = [old: string, now: string];

export function swapped(tree: Tree, swaps: Swap[]) {
  const [path, before] = Object.entries(tree)[0] as [string, string];
  const after = swaps.reduce((text, [old, now]) => {
    if (!text.includes(old)) throw new Error(`No ${JSON.stringify(old)} to replace.`);
    return text.replace(old, () => now);
  }, before);
  return { path, before, after };
}

export function leadsOf(tree: Tree, swaps: Swap[], reference?: Swap[]): Lead[] {
  const rest = { paths: Object.keys(tree).slice(1), read: (path: string) => tree[path] ?? '' };
  return readLeads([swapped(tree, swaps)], rest, reference && [swapped(tree, reference)]).leads;
}
