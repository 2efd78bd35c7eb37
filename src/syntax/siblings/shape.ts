import { escapeRegExp } from 'es-toolkit/string';
import type { Syntax } from '../../languages/common/syntax.ts';
import { isName, isText, mayBeVariable } from '../tokens.ts';

/** Code in which each variable stands for any other. */
export interface Shape {
  tokens: string[];
  /** For each token, whether it is a variable. */
  isFree: boolean[];
  /** The names and literals that a match must have. */
  anchors: string[];
}

/** What each variable of a shape is called at a match. */
export type Renaming = Map<string, string>;

function isLabel(tokens: string[], index: number): boolean {
  return /^[(,{]$/.test(tokens[index - 1] ?? '') && /^[=:]$/.test(tokens[index + 1] ?? '');
}

export function shapeOf(tokens: string[], variables: Set<string>): Shape {
  const isFree = tokens.map(
    (token, index) => variables.has(token) && mayBeVariable(tokens, index) && !isLabel(tokens, index),
  );
  const anchors = tokens.filter((token, index) => !isFree[index] && (isName(token) || isText(token)));
  return { tokens, isFree, anchors: [...new Set(anchors)] };
}

export const freeNames = ({ tokens, isFree }: Shape): string[] => [
  ...new Set(tokens.filter((_, index) => isFree[index])),
];

/** None unless the code is the shape's own, with its variables renamed one for one. */
export function matchShape(shape: Shape, tokens: string[]): Renaming | undefined {
  if (tokens.length !== shape.tokens.length) return undefined;
  const renaming: Renaming = new Map();
  const fits = shape.tokens.every((own, index) => {
    const token = tokens[index] as string;
    if (!shape.isFree[index]) return token === own;
    if (!renaming.has(own)) renaming.set(own, token);
    return mayBeVariable(tokens, index) && renaming.get(own) === token;
  });
  return fits && new Set(renaming.values()).size === renaming.size ? renaming : undefined;
}

const PREFILTERED_TOKENS = 30;

/** Matches the text of each file that may hold the shape, so that few files need parsing. */
export function prefilterOf({ tokens, isFree }: Shape, { synonyms = {} }: Syntax): RegExp {
  // A pattern that starts with a literal is found much faster.
  const named = tokens.findIndex((token, index) => !isFree[index] && isName(token));
  const start =
    named < 0
      ? Math.max(
          0,
          tokens.findIndex((_, index) => !isFree[index]),
        )
      : named;
  const parts = tokens.map((token, index) => {
    if (isFree[index]) return /^[(,]$/.test(tokens[index - 1] ?? '') ? '[\\w$.?>-]{1,80}' : '[\\w$]{1,80}';
    if (isText(token)) return `["']${escapeRegExp(token.slice(1, -1))}["']`;
    const spellings = [token, ...Object.keys(synonyms).filter((own) => synonyms[own] === token)];
    return `(?:${spellings.map(escapeRegExp).join('|')})`;
  });
  return new RegExp(parts.slice(start, start + PREFILTERED_TOKENS).join('(?:[\\s,;]|const |mut ){0,200}?'));
}
