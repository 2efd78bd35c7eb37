// SQL text, split by the rules of SQLite's tokenizer.
import type { Json } from '../../languages/common/worker/protocol.ts';

export interface SqlStatement {
  sql: string;
  params?: Json;
}

const WORD = '[\\w$\\u0080-\\uffff]';
const tokenPattern = (inQuotes: (quote: string) => string): RegExp =>
  new RegExp(
    [
      '--[^\\n]*|/\\*[^]*?(?:\\*/|$)',
      // An unclosed quote takes the rest.
      ...["'", '"'].map((quote) => `(?:${quote}${inQuotes(quote)}*${quote}?)+`),
      '(?:`[^`]*`?)+|\\[[^\\]]*\\]?',
      `\\?\\d*|%s\\b|[:@]?${WORD}+`,
      '\\|\\||[^ \\t\\n\\f\\r]',
    ].join('|'),
    'g',
  );
const TOKEN = tokenPattern((quote) => `[^${quote}]`);
const MYSQL_TOKEN = tokenPattern((quote) => `(?:\\\\[^]|[^${quote}])`);
// Code that splits an input into quoted names and values puts these between them.
const DATA_OR_JOINT = /^(['"`[]|[=,().]$)/;

/** SQLite reads no further than a NUL. */
export const tokensOf = (sql: string): string[] => (sql.split('\0')[0] as string).match(TOKEN) ?? [];

/** In MySQL, a backslash escapes a quote. */
export const mysqlTokensOf = (sql: string): string[] => sql.match(MYSQL_TOKEN) ?? [];

/** Text without what respelling changes: letter case, blanks, quotes, escapes and comments between words. */
export const squeeze = (text: string): string =>
  text.toLowerCase().replace(/\/\*.{0,40}?\*\/|[\s\p{Cc}'"`\\]/gu, '');

/** Whether the text is spread over several tokens, with some code among them. Text passed as data lies in one. */
export function isSpread(tokens: string[], squeezed: string): boolean {
  const kept = tokens.filter((token) => !/^\/\*.*\*\/$/s.test(token));
  const parts = kept.map(squeeze);
  const whole = parts.join('');
  if (!whole.includes(squeezed)) return false;
  const owners = parts.flatMap((part, index) => new Array<number>(part.length).fill(index));
  for (let at = whole.indexOf(squeezed); at >= 0; at = whole.indexOf(squeezed, at + squeezed.length)) {
    const covered = kept.slice(owners[at], (owners[at + squeezed.length - 1] as number) + 1);
    if (covered.length > 1 && !covered.every((token) => DATA_OR_JOINT.test(token))) return true;
  }
  return false;
}

/** The text of each literal and bound parameter, by its token's index. */
function valuesOf(tokens: string[], params: Json | undefined): (string | undefined)[] {
  const bound = new Map(typeof params === 'object' && params !== null ? Object.entries(params) : []);
  let position = 0;
  return tokens.map((token) => {
    if (token.startsWith("'")) return token.slice(1, -1).replaceAll("''", "'");
    if (!/^([?:@$]|%s)/.test(token)) return undefined;
    const name = token === '?' || token === '%s' ? String(++position) : token.slice(1);
    const value = bound.get(Array.isArray(params) ? String(Number(name) - 1) : name) ?? bound.get(token);
    return typeof value === 'string' ? value : undefined;
  });
}

/** The live wildcards of each LIKE pattern that is made of literals and parameters alone. */
export function wildcardsOf(tokens: string[], params: Json | undefined): string[][] {
  const starts = tokens.flatMap((token, index) => (/^i?like$/i.test(token) ? [index + 1] : []));
  const values = starts.length > 0 ? valuesOf(tokens, params) : [];
  return starts.flatMap((first) => {
    const isFolded = /^(lower|upper)$/i.test(tokens[first] ?? '');
    const start = isFolded ? first + 2 : first;
    let end = start;
    while (tokens[end + 1] === '||') end += 2;
    const parts = values.slice(start, end + 1).filter((_, index) => index % 2 === 0);
    if (isFolded) end++;
    // Other engines take a backslash as the escape unless told otherwise.
    const mark = tokens[end + 1]?.toLowerCase() === 'escape' ? values[end + 2] : '\\';
    if (parts.includes(undefined) || mark === undefined) return [];
    const live: string[] = [];
    let isEscaped = false;
    for (const sign of parts.join('')) {
      if (!isEscaped && sign !== mark && '%_'.includes(sign)) live.push(sign);
      isEscaped = !isEscaped && sign === mark;
    }
    return [live];
  });
}
