import type { Json } from '../../../languages/common/worker/protocol.ts';
import { isTable, parseEmbedded } from './json.ts';

const MOST_SITES = 200;

/** One place in an input that can be rewritten: a value at any depth, or a key. */
export interface InputSite {
  /** The keys that lead to it, with `[]` for any index. */
  path: string;
  isKey: boolean;
  value: Json;
  /** The whole input, with this place changed. */
  put(value: Json): Json;
}

/** Lists an input's places, parents first. JSON inside a string is entered too. */
export function sitesOf(input: Json): InputSite[] {
  const sites: InputSite[] = [];
  const visit = (value: Json, path: string, put: InputSite['put']): void => {
    if (sites.length >= MOST_SITES) return;
    sites.push({ path, isKey: false, value, put });
    if (typeof value === 'string') {
      const embedded = parseEmbedded(value);
      if (embedded !== undefined) visit(embedded, `${path}"`, (changed) => put(JSON.stringify(changed)));
    } else if (Array.isArray(value)) {
      value.forEach((item, index) => {
        visit(item, `${path}[]`, (changed) => put(value.with(index, changed)));
      });
    } else if (isTable(value)) {
      // Through entries, since assigning to `__proto__` would make no key.
      const entries = Object.entries(value);
      entries.slice(0, MOST_SITES).forEach(([key, item], index) => {
        const withEntry = (entry: [string, Json]): Json =>
          put(Object.fromEntries(entries.with(index, entry)));
        const rename = (name: Json): Json => withEntry([String(name), item]);
        sites.push({ path: `${path}.${key}`, isKey: true, value: key, put: rename });
        visit(item, `${path}.${key}`, (changed) => withEntry([key, changed]));
      });
    }
  };
  visit(input, '', (value) => value);
  return sites;
}

export const textsOf = (input: Json): string[] =>
  sitesOf(input).flatMap(({ value }) => (typeof value === 'string' ? [value] : []));
