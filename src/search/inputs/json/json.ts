import type { Json } from '../../../languages/common/worker/protocol.ts';

export type Table = { [key: string]: Json };

export const isTable = (value: Json | undefined): value is Table =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A key's own value. Inputs are full of names such as `constructor`. */
export const valueAt = (table: Table, key: string): Json | undefined =>
  Object.hasOwn(table, key) ? table[key] : undefined;

const DEEPEST_EMBEDDED = 500;

/** Node can parse nesting that it cannot write out again. */
function isTooDeep(text: string): boolean {
  let depth = 0;
  for (const sign of text.length > DEEPEST_EMBEDDED ? text.replace(/"(?:[^"\\]|\\.){0,9999}"/g, '') : '') {
    depth += Number('[{'.includes(sign)) - Number(']}'.includes(sign));
    if (depth > DEEPEST_EMBEDDED) return true;
  }
  return false;
}

/** The list or mapping that a string holds as JSON, if it does. */
export function parseEmbedded(text: string): Json | undefined {
  if (!/^\s*[[{]/.test(text) || !/[\]}]$/.test(text.trimEnd())) return undefined;
  if (isTooDeep(text)) return undefined;
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

const SHOWN_CHARACTERS = 200;

/** A value on one short line, with long runs counted and invisible characters spelled out. */
export function show(value: unknown): string {
  const text = (JSON.stringify(value) ?? 'nothing')
    .replace(/(.{1,80}?)\1{19,}/g, (run, unit: string) => `‹${unit}›×${run.length / unit.length}`)
    .replace(
      /(?! )[\p{C}\p{Z}\p{M}]/gu,
      (character) => `\\u${(character.codePointAt(0) as number).toString(16).padStart(4, '0')}`,
    );
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
}
