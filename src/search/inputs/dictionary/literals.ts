import { type Loop, readPattern } from './patterns.ts';

const LONGEST_LINE = 500;
const LONGEST_WORD = 60;

// Close enough for any language with C's or Python's strings. A wrong guess only adds a useless word.
const LITERAL =
  /(r?)(?:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|`((?:\\.|[^`\\])*)`)|(?<=[=(,:!&|?]\s*|return |^\s*)\/(?![/*])((?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])+)\/|\b(0x[\da-f]+|\d[\d_]*(?:e\d+)?(?: ?\* ?\d+)*)\b|\.([a-z_$][\w$]*)\b(?!\()/gi;
const COMMENT = /^\s*(\/\/|\/?\*|#)/;
const CHARACTER_CODES = /char|code|\bord\(|\bch\b/i;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', f: '\f', v: '\v', 0: '\0' };

export interface Literals {
  words: string[];
  /** Property names and strings that could be a key, an option or an operation. */
  names: string[];
  numbers: number[];
  loops: Loop[];
}

const unescaped = (text: string): string =>
  text.replace(
    /\\(?:x([\da-f]{2})|u([\da-f]{4})|(.))/gi,
    (_, byte?: string, unit?: string, other?: string) =>
      other === undefined
        ? String.fromCharCode(Number.parseInt(byte ?? unit ?? '', 16))
        : (ESCAPES[other] ?? other),
  );

/** The strings, regular expressions, numbers and property names in some lines of code. */
export function readLiterals(lines: string[]): Literals {
  const found: Literals = { words: [], names: [], numbers: [], loops: [] };
  const addPattern = (source: string): void => {
    const pattern = readPattern(source);
    found.words.push(
      ...(pattern?.samples ?? []),
      ...(source.replace(/\\./g, ' ').match(/[a-z_]{3,}/gi) ?? []),
    );
    found.loops.push(...(pattern?.loops ?? []));
    found.numbers.push(...(pattern?.limits ?? []));
  };
  for (const line of lines.filter((line) => line.length <= LONGEST_LINE && !COMMENT.test(line))) {
    for (const [, raw, double, single, back, pattern, number, property] of line.matchAll(LITERAL)) {
      const quoted = double ?? single ?? back;
      if (quoted !== undefined) {
        const text = raw ? quoted : unescaped(quoted);
        if (/[\])\w.][*+{]|\\[sdw]|\(\?|\w\|\w/.test(text)) addPattern(text);
        // A sentence is a message, and no input's part.
        if (!/\w \w+ \w/.test(text)) found.words.push(text, ...(text.includes('/') ? text.split('/') : []));
      }
      if (pattern) addPattern(pattern);
      if (number)
        found.numbers.push(
          number.split('*').reduce((product, factor) => product * Number(factor.replaceAll('_', '')), 1),
        );
      // Code often names a character by its number.
      const code = Number(number);
      if ((/^0x/i.test(number ?? '') || (CHARACTER_CODES.test(line) && code > 8)) && code <= 0xffff)
        found.words.push(String.fromCharCode(code));
      if (property) found.names.push(property);
    }
  }
  const words = [...new Set(found.words)].filter((word) => word !== '' && word.length <= LONGEST_WORD);
  return {
    words,
    names: [...new Set([...words.filter((word) => /^[a-z_$][\w$-]*$/i.test(word)), ...found.names])],
    numbers: [...new Set(found.numbers)].filter(Number.isSafeInteger),
    loops: found.loops,
  };
}
