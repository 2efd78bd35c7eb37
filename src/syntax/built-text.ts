import { asLiteral, type ReviewRules, type Syntax } from '../languages/common/syntax.ts';
import { withParentheses } from './calls.ts';
import { codeOf, type Fragment, remembered } from './outline.ts';
import { isName, isText, splitAt, tokensOf } from './tokens.ts';

const LONGEST_CODE = 4000;
const MOST_DEPTH = 12;

export const CLEANS = /escape|quote|saniti[sz]e|encode(URI|_?html)/i;
/** Constants, numbers, a choice of literals, and the parts of a query that hold its placeholders. */
const HARMLESS =
  /^(\w+ \. )*[A-Z][A-Z\d_]+$|^\d+$|\? "[^"]*" : "[^"]*"$|^"[^"]*" if .* else "[^"]*"$|"[\s,]*(\?|%s|\$)[\s,]*"|" (AND|OR|and|or) "|[pP]laceholder|^(int|len|parseInt) \(/;

const LITERAL =
  /([\w$]{0,40})("""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\[\s\S])*`)/g;

function spelledOut(language: Syntax, prefix: string, literal: string): string {
  const width = /^("""|''')/.test(literal) ? 3 : 1;
  const body = literal.slice(width, -width);
  return language.spellOut?.(prefix, literal.slice(0, width), body) ?? `${prefix} ${asLiteral(body)}`;
}

/** Tokens with one way to write text: a template is a sum, and literals that are joined are one literal. */
function plainTokensOf(code: string, language: Syntax): string[] {
  const tokens: string[] = [];
  const spelled = code.replace(LITERAL, (_, prefix, text) => spelledOut(language, prefix, text));
  for (const token of tokensOf(spelled, language)) {
    if (isText(token) && tokens.at(-1) === '+' && isText(tokens.at(-2) ?? '')) tokens.pop();
    tokens.push(
      isText(token) && isText(tokens.at(-1) ?? '') ? `${tokens.pop()?.slice(0, -1)}${token.slice(1)}` : token,
    );
  }
  return tokens;
}

/** A fragment's plain tokens. Queries and pages are often longer than the text that a fragment keeps. */
export const plainTokensIn = remembered((fragment: Fragment): string[] => {
  const unpadded = withParentheses(fragment, codeOf(fragment)).replace(/\s{100,}/g, ' ');
  return plainTokensOf(unpadded.slice(0, LONGEST_CODE), fragment.file.language);
});

/** What the last brackets hold, if the code ends with them. */
export function lastGroupOf(tokens: string[]): string[] {
  let depth = 0;
  const start = tokens.findLastIndex((token) => {
    depth += Number(/^[)\]}]$/.test(token)) - Number(/^[([{]$/.test(token));
    return depth === 0;
  });
  return start < 0 ? [] : tokens.slice(start + 1, -1);
}

const bare = (tokens: string[]): string[] =>
  tokens[0] === '(' && lastGroupOf(tokens).length === tokens.length - 2 ? tokens.slice(1, -1) : tokens;

const isLiteral = (tokens: string[]): boolean => tokens.length === 1 && isText(tokens[0] ?? '');

function joinedIn(tokens: string[], rules: ReviewRules, depth = 0): string[][] {
  if (depth > MOST_DEPTH || !tokens.some(isText)) return [];
  const sum = splitAt(tokens, ['+']).map(bare);
  if (sum.length > 1 && sum.some(isLiteral)) return sum;
  const [format = [], values] = splitAt(tokens, ['%']).map(bare);
  if (values && isLiteral(format)) return splitAt(values, [',']);
  const items = splitAt(lastGroupOf(tokens), [',', ':', '=']);
  return [/(^|\. )(format|formatted) \(/, rules.formatCall].some((call) => call?.test(tokens.join(' ')))
    ? items
    : items.flatMap((item) => joinedIn(item, rules, depth + 1));
}

export interface Assignment {
  name: string;
  value: string[];
  /** Whether it adds to what the variable held. */
  appends: boolean;
}

export function assignmentIn(fragment: Fragment): Assignment | undefined {
  if (fragment.role !== 'statement') return undefined;
  const tokens = plainTokensIn(fragment);
  // A type may stand before the name, or after it.
  const at = tokens.slice(0, 4).findIndex((token) => /^[:+]?=$/.test(token));
  const name = tokens[tokens[1] === ':' ? 0 : at - 1] ?? '';
  if (at < 1 || !isName(name) || tokens[1] === '.') return undefined;
  const value = tokens.slice(at + 1);
  if (value[0] === name && value[1] === '+') return { name, value: value.slice(2), appends: true };
  return { name, value, appends: tokens[at] === '+=' };
}

/** What makes up a variable when the function comes to a fragment, first part first. */
export function partsOf(name: string, { unit, start }: Fragment): string[][] {
  const all = unit.fragments
    .filter((each) => each.end <= start && each.text.includes(name))
    .flatMap((each) => assignmentIn(each) ?? [])
    .filter((each) => each.name === name);
  const first = all.findLastIndex(({ appends }) => !appends);
  return all.slice(Math.max(0, first)).map(({ value }) => value);
}

const isSafeBy = (rules: ReviewRules, value: string[]): boolean =>
  isLiteral(value) ||
  [HARMLESS, rules.harmlessValue].some((harmless) => harmless?.test(value.join(' '))) ||
  value.some((token, at) => value[at + 1] === '(' && CLEANS.test(token));

/** The values that an expression puts into text as they are, by a sum, a template or a format. */
export function rawValuesIn(fragment: Fragment, tokens: string[]): string[][] {
  const { review } = fragment.file.language;
  const isSafe = (value: string[]): boolean => isSafeBy(review, value);
  return joinedIn(tokens, review).filter((value) => {
    const parts = value.length === 1 && !isSafe(value) ? partsOf(value[0] ?? '', fragment) : [];
    return !(parts.length > 0 ? parts : [value]).every(isSafe);
  });
}
