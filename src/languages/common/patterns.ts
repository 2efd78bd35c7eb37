import { escapeRegExp } from 'es-toolkit/string';

/** One byte, as C, Go and a fuzzer's dictionary all write it. */
export const hexEscape = (byte: string): string => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`;

/** A group that matches any of these names, for a test runner's filter. */
export const anyName = (names: string[]): string => `(${[...new Set(names)].map(escapeRegExp).join('|')})`;

/** Of each match, the first group that took part. */
export const capturesIn = (text: string, pattern: RegExp): string[] =>
  Array.from(text.matchAll(pattern), ([, ...groups]) => groups.find(Boolean) ?? '');

/** The type that goes with the first pattern that matches. */
export const typeByMessage = (types: [RegExp, string][], message: string, otherwise: string): string =>
  types.find(([pattern]) => pattern.test(message))?.[1] ?? otherwise;

/** Matches what any of the patterns does. Their own flags are dropped. */
export const anyPattern = (patterns: RegExp[], flags = ''): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join('|'), flags);
