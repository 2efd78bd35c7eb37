import { escapeRegExp } from 'es-toolkit/string';
import type { Syntax } from '../../languages/common/syntax.ts';
import { isAccess, isName, isNameOrText, isText, mayBeVariable } from '../tokens.ts';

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
  const anchors = tokens.filter((token, index) => !isFree[index] && isNameOrText(token));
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

/** No name holds it, so it can join the names of a chain into one token. */
const LINK = '·';

const rootOf = (token: string): string => token.split(LINK)[0] ?? '';

/** Each argument such as `req.query.name` becomes one token. */
function folded(tokens: string[]): string[] {
  const result: string[] = [];
  for (let at = 0; at < tokens.length; at++) {
    let end = at;
    if (/^[(,]$/.test(tokens[at - 1] ?? '') && mayBeVariable(tokens, at))
      while (isAccess(tokens[end + 1]) && isName(tokens[end + 2] ?? '')) end += 2;
    if (!/^[),]$/.test(tokens[end + 1] ?? '')) end = at;
    result.push(tokens.slice(at, end + 1).join(LINK));
    at = end;
  }
  return result;
}

/** The shape in which a chain of members stands for a variable. */
export function looseShapeOf(shape: Shape): Shape {
  const [tokens, free] = [folded(shape.tokens), freeNames(shape)];
  const loose = shapeOf(tokens, new Set(tokens.filter((token) => free.includes(rootOf(token)))));
  // A chain from a global is no variable, and must be found as it is written.
  return loose.anchors.some((anchor) => anchor.includes(LINK)) ? shape : loose;
}

export function matchLoosely(loose: Shape, tokens: string[]): Renaming | undefined {
  const renaming = matchShape(loose, folded(tokens));
  return renaming && new Map([...renaming].map(([own, name]) => [rootOf(own), rootOf(name)]));
}

const PREFILTERED_TOKENS = 30;

/** Matches the text of each file that may hold the shape, so that few files need parsing. */
export function prefilterOf({ tokens, isFree }: Shape, { synonyms = {} }: Syntax): RegExp {
  // A pattern that starts with a literal is found much faster.
  const named = tokens.findIndex((token, index) => !isFree[index] && isName(token));
  const fixed = tokens.findIndex((_, index) => !isFree[index]);
  const start = named < 0 ? Math.max(0, fixed) : named;
  const parts = tokens.map((token, index) => {
    if (isFree[index]) return /^[(,]$/.test(tokens[index - 1] ?? '') ? '[\\w$.?>-]{1,80}' : '[\\w$]{1,80}';
    if (isText(token)) return `["']${escapeRegExp(token.slice(1, -1))}["']`;
    const spellings = [token, ...Object.keys(synonyms).filter((own) => synonyms[own] === token)];
    return `(?:${spellings.map(escapeRegExp).join('|')})`;
  });
  return new RegExp(parts.slice(start, start + PREFILTERED_TOKENS).join('(?:[\\s,;]|const |mut ){0,200}?'));
}
