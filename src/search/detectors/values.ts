// Reading inputs and results, which may be any JSON value.
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Observation } from '../worker/worker.ts';

const LONGEST_QUOTE = 80;
const REFUSAL = /^(\w*(error|exception)|refused|rejected|blocked|denied|invalid|forbidden|unsafe|bad)[: ]/i;

/** Every value that holds no other, with the keys that lead to it. */
export function leavesOf(value: Json | undefined, path = ''): [path: string, leaf: Json | undefined][] {
  if (typeof value !== 'object' || value === null) return [[path, value]];
  return Object.entries(value).flatMap(([key, item]) => leavesOf(item, `${path}/${key}`));
}

/** Every string in a value, keys included. */
export function stringsOf(value: Json | undefined): string[] {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? [value] : [];
  const keys = Array.isArray(value) ? [] : Object.keys(value);
  return keys.concat(Object.values(value).flatMap(stringsOf));
}

export const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

export const textsOf = (value: Json | undefined): string[] =>
  listOf(value).filter((item) => typeof item === 'string');

/** The first of these fields that a mapping has, in any letter case. */
export function fieldOf(value: Json | undefined, ...names: string[]): Json | undefined {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return undefined;
  const fields = Object.entries(value);
  return names.flatMap((name) => fields.filter(([key]) => key.toLowerCase() === name))[0]?.[1];
}

/** A result's field, unless the probe only handed back a mapping that the search made up. */
export function resultField({ input, result }: Observation, ...names: string[]): Json | undefined {
  const field = fieldOf(result, ...names);
  return field !== undefined && JSON.stringify(input) !== JSON.stringify(result) ? field : undefined;
}

/** The text that a consumer gets. Some languages turn a list of one string into that string. */
export function asText(value: Json | undefined, readsListAsText: boolean): string | undefined {
  if (readsListAsText && Array.isArray(value) && value.length === 1) return asText(value[0], true);
  // A probe may catch an error and return its message, which often quotes the input.
  return typeof value === 'string' && !REFUSAL.test(value) ? value : undefined;
}

export const parseUrl = (text: string, base?: string): URL | undefined => {
  try {
    return new URL(text, base);
  } catch {
    return undefined;
  }
};

/** Undoes percent-encoding, however often and however badly it was applied. */
export const unescaped = (text: string): string =>
  text.replace(/%(?:25)*([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));

/** Untrusted text, short enough for a proof. */
export const quoted = (text: string): string =>
  JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);

/** How often each name comes up, at most, in one of the lists. */
export function mostOfEach(lists: string[][]): Map<string, number> {
  const most = new Map<string, number>();
  for (const names of lists) {
    const counts = new Map<string, number>();
    for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
    for (const [name, count] of counts) most.set(name, Math.max(count, most.get(name) ?? 0));
  }
  return most;
}
