import type { Syntax } from '../languages/common/syntax.ts';

type Vocabulary = Pick<Syntax, 'synonyms'>;

const TOKEN =
  /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\p{L}\p{N}_$]+|->|::|\?\.|(?<![.\d])\.=|[=!]==|[-+*/|&:=!<>]=|&&|\|\||<<|>>|\S/gu;

/** They differ with a project's style, and say nothing of what the code does. */
const IGNORED = new Set([';', 'const', 'let', 'var', 'final', 'mut']);

const KEYWORDS = new Set(
  `if else return new not and or in is of for as await async yield typeof instanceof sizeof delete void lambda
  assert throw raise goto continue break def
  this self cls super null nil true false undefined None True False NULL nullptr function func fn
  int char long short unsigned signed float double bool boolean byte string struct auto usize`.split(/\s+/),
);

const synonymOf = (token: string, { synonyms }: Vocabulary): string =>
  synonyms && Object.hasOwn(synonyms, token) ? (synonyms[token] as string) : token;

/** Code with its keywords as the rules know them. */
export const inUsualWords = (code: string, language: Vocabulary): string =>
  language.synonyms ? code.replace(/[\w$]+/g, (word) => synonymOf(word, language)) : code;

/** Code as words, literals and operators, so that layout and the kind of quote make no difference. */
export function tokensOf(code: string, language: Vocabulary = {}): string[] {
  const tokens = (code.replace(/\\\r?\n/g, '').match(TOKEN) ?? [])
    .map((token) => synonymOf(token, language))
    .filter((token) => !IGNORED.has(token));
  return tokens
    .filter((token, index) => token !== ',' || !/^[)\]}]$/.test(tokens[index + 1] ?? ''))
    .map((token) => (token.length > 1 && token.startsWith("'") ? `"${token.slice(1, -1)}"` : token));
}

export const isName = (token: string): boolean => /^[\p{L}_$]/u.test(token) && !KEYWORDS.has(token);

export const isText = (token: string): boolean => token.length > 1 && token.startsWith('"');

export const isNameOrText = (token: string): boolean => isName(token) || isText(token);

export const isAccess = (token: string | undefined): boolean => /^(\.|\?\.|->|::)$/.test(token ?? '');

/** Whether the token at `index` may be a variable: no member, function, type or constant. */
export function mayBeVariable(tokens: string[], index: number): boolean {
  const [token = '', next = ''] = [tokens[index], tokens[index + 1]];
  if (!isName(token) || isAccess(tokens[index - 1]) || /^[A-Z]|_t$/.test(token)) return false;
  const isMacro = next === '!' && tokens[index + 2] === '(';
  return !isMacro && next !== '(' && next !== '::' && !isText(next);
}

/** A function's own variables. Each stands alone where it is declared, which a module such as `path` never does. */
export const variablesIn = (tokens: string[]): Set<string> =>
  new Set(tokens.filter((_, index) => mayBeVariable(tokens, index) && !isAccess(tokens[index + 1])));

/** Variables with the members that are read from them, such as `item.size`. A method is no part of one. */
export function valuesIn(tokens: string[]): string[] {
  return tokens.flatMap((token, index) => {
    if (!mayBeVariable(tokens, index) && token !== 'this' && token !== 'self') return [];
    const path = [token];
    for (let at = index + 1; isAccess(tokens[at]) && tokens[at + 2] !== '('; at += 2)
      path.push(tokens[at + 1] ?? '');
    return path.length > 1 || isName(token) ? [path.join('.').replace(/\.(length|size|len)$/, '')] : [];
  });
}

/** Splits at the separators that are outside all brackets. */
export function splitAt(tokens: string[], separators: string[]): string[][] {
  const parts: string[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    if (/^[([{]$/.test(token)) depth++;
    else if (/^[)\]}]$/.test(token)) depth--;
    if (depth === 0 && separators.includes(token)) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts.filter((part) => part.length > 0);
}

/** The tests that a condition joins with "and" and "or", however they are grouped. */
export function clausesOf(tokens: string[]): string[][] {
  const inner = tokens.slice(1, -1);
  const isGroup = tokens[0] === '(' && tokens.at(-1) === ')';
  const parts = splitAt(tokens, ['&&', '||', 'and', 'or']);
  if (parts.length > 1) return parts.flatMap(clausesOf);
  return isGroup && isBalanced(inner) ? clausesOf(inner) : parts;
}

function isBalanced(tokens: string[]): boolean {
  let depth = 0;
  return tokens.every((token) => {
    depth += Number(token === '(') - Number(token === ')');
    return depth >= 0;
  });
}

const QUOTED_CHARACTERS = 70;

/** Untrusted text for a summary: one short line, with nothing that steers a terminal. */
export function oneLine(text: string, most: number): string {
  const line = text.replace(/[\s\p{C}]+/gu, ' ').trim();
  return line.length > most ? `${line.slice(0, most)}…` : line;
}

export const quote = (code: string): string =>
  `\`${oneLine(code.trimEnd().replace(/;$/, ''), QUOTED_CHARACTERS).replaceAll('`', "'")}\``;
