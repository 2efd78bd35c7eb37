import { escapeRegExp } from 'es-toolkit/string';

/** One byte, as C, Go and a fuzzer's dictionary all write it. */
export const hexEscape = (byte: string): string => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`;

/** A group that matches any of these names, for a test runner's filter. */
export const anyName = (names: string[]): string => `(${[...new Set(names)].map(escapeRegExp).join('|')})`;

/** Matches what any of the patterns does. Their own flags are dropped. */
export const anyPattern = (patterns: RegExp[], flags = ''): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join('|'), flags);
