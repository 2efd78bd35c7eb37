// A check sees one letter, and what follows it folds case, normalizes (UAX #15, UTS #46) or keeps only the low byte.
import { respell } from './encodings.ts';
import type { Rewrite } from './rewrite.ts';
import { replaceByOne, someTokens, splice } from './text.ts';

const CASES: ((text: string) => string)[] = [
  (text) => text.toUpperCase(),
  (text) => text.replace(/[a-z]/, (letter) => letter.toUpperCase()),
  (text) => text.toLowerCase(),
  (text) => text.replace(/[a-z][a-z]/g, (pair) => pair.charAt(0) + pair.charAt(1).toUpperCase()),
];

// Each becomes its key under NFKC, case mapping or IDNA.
const LOOKALIKES: Record<string, string[]> = {
  '..': ['‥'],
  '.': ['。', '․', '｡', '﹒'],
  '/': ['℀', '／'],
  '\\': ['﹨'],
  '#': ['﹟'],
  '?': ['⁇', '﹖'],
  '@': ['﹫'],
  ':': ['︓', '﹕'],
  ';': ['\u037e'],
  '<': ['﹤', '≮'],
  '>': ['﹥', '≯'],
  _: ['﹍'],
  '`': ['\u1fef'],
  s: ['ſ'],
  k: ['\u212a'],
  i: ['ı', 'İ'],
  ss: ['ß'],
  fi: ['ﬁ'],
  st: ['ﬆ'],
};

const WIDE_FORMS: ((character: string, code: number) => string)[] = [
  (character, code) => (code > 0x20 && code < 0x7f ? String.fromCharCode(code + 0xfee0) : character),
  (character, code) => (/[a-z]/.test(character) ? String.fromCharCode(0x24d0 + code - 97) : character),
  (character, code) => (/[1-9]/.test(character) ? String.fromCharCode(0x2460 + code - 49) : character),
  // Python's `\d` and `int` take the digits of every script.
  (character, code) => (/\d/.test(character) ? String.fromCharCode(0x660 + code - 48) : character),
];

export const letters: Rewrite[] = [
  {
    name: 'letter case',
    weight: 2,
    when: /[a-z]/i,
    text(text, { random }) {
      const span = random.chance(0.2) ? ([0, text.length] as [number, number]) : someTokens(text, random);
      return splice(text, span, random.favor(CASES)(text.slice(...span)));
    },
  },
  {
    name: 'a Unicode compatibility form',
    weight: 1.5,
    text: (text, { random }) => respell(text, random, random.favor(WIDE_FORMS)),
  },
  {
    name: 'a Unicode compatibility form',
    weight: 1,
    text(text, { random }) {
      const [plain, forms] = random.pick(Object.entries(LOOKALIKES));
      return replaceByOne(text, new RegExp(plain.replace(/\W/g, '\\$&'), 'gi'), random, forms);
    },
  },
  {
    name: 'a character with the same low byte',
    weight: 0.7,
    text: (text, { random }) => respell(text, random, (_, code) => String.fromCharCode(0x100 | code)),
  },
];
