import { asLiteral, type Syntax } from '../languages/common/syntax.ts';
import { isText, tokensOf } from './tokens.ts';

const LITERAL =
  /([\w$]{0,40})("""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\[\s\S])*`)/g;

function spelledOut(language: Syntax, prefix: string, literal: string): string {
  const width = /^("""|''')/.test(literal) ? 3 : 1;
  const body = literal.slice(width, -width);
  return language.spellOut?.(prefix, literal.slice(0, width), body) ?? `${prefix} ${asLiteral(body)}`;
}

/** Tokens with one way to write text: a template is a sum, and literals that are joined are one literal. */
export function plainTokensOf(code: string, language: Syntax): string[] {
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
