import type { Language } from './parse.ts';
import { isText, tokensOf } from './tokens.ts';

const LITERAL =
  /([\w$]{0,40})("""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\[\s\S])*`)/g;
const TEMPLATE_HOLE = /(?<!\\)\$\{((?:[^{}]|\{[^{}]*\})*)\}/;
const FORMAT_HOLE = /\{([^{}:!]*)[^{}]*\}/;

const quoted = (text: string): string => `"${text.replace(/["\\\n\r]/g, ' ')}"`;

const joined = (body: string, hole: RegExp): string =>
  body
    .split(hole)
    .map((part, index) => (index % 2 === 0 ? quoted(part) : `(${part})`))
    .join(' + ');

function spelledOut(language: Language, prefix: string, literal: string): string {
  const width = /^("""|''')/.test(literal) ? 3 : 1;
  const body = literal.slice(width, -width);
  if (language === 'python' && /^[rbuf]{1,2}$/i.test(prefix))
    return /f/i.test(prefix) ? joined(body.replace(/\{\{|\}\}/g, ''), FORMAT_HOLE) : quoted(body);
  if (language !== 'javascript' || !literal.startsWith('`')) return `${prefix} ${quoted(body)}`;
  // A tag gets the values apart from the text.
  return prefix ? `${prefix}()` : joined(body, TEMPLATE_HOLE);
}

/** Tokens with one way to write text: a template is a sum, and literals that are joined are one literal. */
export function plainTokensOf(code: string, language: Language): string[] {
  const tokens: string[] = [];
  for (const token of tokensOf(
    code.replace(LITERAL, (_, prefix, text) => spelledOut(language, prefix, text)),
  )) {
    if (isText(token) && tokens.at(-1) === '+' && isText(tokens.at(-2) ?? '')) tokens.pop();
    tokens.push(
      isText(token) && isText(tokens.at(-1) ?? '') ? `${tokens.pop()?.slice(0, -1)}${token.slice(1)}` : token,
    );
  }
  return tokens;
}
