// Parsers differ on what they trim, skip or end a line at. The URL standard drops C0 controls and spaces at both
// ends, and tabs and newlines anywhere. `trim`, `\s` and `splitlines` each have another set.
import type { Random } from '../../random.ts';
import { ENCODINGS } from './encodings.ts';
import type { Rewrite } from './rewrite.ts';
import { insert, replaceSome, someSpot } from './text.ts';

const SPACES = [' ', '\t', '\n', '\r', '\r\n', '\f', '\v', '  '];
const CONTROLS = ['\0', '\x01', '\x08', '\x1f', '\x7f', '\x1c', '\x1b', '\x0e', '\x1a', '\x1e', '\x14'];
const UNICODE_BLANKS = [
  '\xa0',
  '\u2028',
  '\ufeff',
  '\x85',
  '\u200b',
  '\xad',
  '\u3000',
  '\u2029',
  '\u2060',
  '\u2000',
  '\u180e',
  '\u1680',
  '\u200d',
  '\ufe0f',
];
const KINDS = {
  'white space': SPACES,
  'a control character': CONTROLS,
  'an invisible character': UNICODE_BLANKS,
};

const someBlank = (random: Random): string => random.favor(random.favor([SPACES, CONTROLS, UNICODE_BLANKS]));

export const blanks: Rewrite[] = [
  ...Object.entries(KINDS).flatMap(([name, characters]): Rewrite[] => [
    {
      name,
      weight: 2.5,
      text: (text, { random }) => insert(text, someSpot(text, random), random.favor(characters)),
    },
    {
      name,
      weight: 1,
      when: /[\s\p{C}]/u,
      text(text, { random }) {
        const blank = random.favor(characters);
        return replaceSome(text, random.pick([/[\s\p{C}]+/gu, /[\s\p{C}]/gu]), random, () => blank);
      },
    },
  ]),
  {
    name: 'mixed blanks',
    weight: 1,
    text: (text, { random }) => insert(text, someSpot(text, random), someBlank(random) + someBlank(random)),
  },
  ...ENCODINGS.map(
    ({ name, weight, spellings }): Rewrite => ({
      name: `a blank in ${name}`,
      weight: weight / 2,
      text(text, { random }) {
        const blank = someBlank(random).charAt(0);
        const spelled = random.favor(spellings)(blank, blank.charCodeAt(0));
        return spelled === blank ? undefined : insert(text, someSpot(text, random), spelled);
      },
    }),
  ),
];
