// Two parsers rarely agree on where a field ends.

import type { Rewrite } from './rewrite.ts';
import {
  insert,
  PUNCTUATION,
  replaceByOne,
  someEdge,
  someTokens,
  splice,
  type TextSpan,
  tokensOf,
} from './text.ts';

/** For each kind of separator, the others that some reader takes for it. */
const KINDS: [name: string, found: RegExp, others: string[]][] = [
  // After a special scheme, the URL standard takes any run of slashes and backslashes, even none.
  [
    'other slashes',
    /[/\\]+/g,
    ['\\', '/', '//', '', '///', '/\\', '\\/', '\\\\', '////', '/./', '/\\/', '\\\\\\', '/\t/', '/;/'],
  ],
  // RFC 9112 §2.2 and §5.2: a bare LF may end a line, and a line may be folded.
  [
    'another line ending',
    /[\r\n]+/g,
    ['\n', '\r', '\r\n', '\n\r', '\r\n ', '\r\r\n', '\r\n\r\n', '\n\n', '\u2028', '\x85'],
  ],
  ['other quotes', /["'`]/g, ['"', "'", '`', '', '\\"', "\\'", '""', "''"]],
  ['another separator', /[;&,|] ?/g, [';', '&', ',', '; ', ';;', '|', '\n', ' ', '&&']],
];

export const separators: Rewrite[] = [
  ...KINDS.map(
    ([name, found, others]): Rewrite => ({
      name,
      weight: 2.5,
      when: new RegExp(found.source),
      text: (text, { random }) => replaceByOne(text, found, random, others),
    }),
  ),
  {
    name: 'an extra sign',
    weight: 4,
    text: (text, { random }) => insert(text, someEdge(text, random), random.favor(PUNCTUATION)),
  },
  {
    name: 'another sign',
    weight: 2,
    when: /\W/,
    text: (text, { random }) => replaceByOne(text, /\W/g, random, PUNCTUATION),
  },
  {
    name: 'quotes or brackets around a part',
    weight: 1.5,
    text(text, { random }) {
      const span = random.chance(0.25) ? ([0, text.length] as TextSpan) : someTokens(text, random, 2);
      const [open, close] = random.pick(['""', "''", '[]', '()', '{}', '<>', '  ', '``']);
      return splice(text, span, `${open}${text.slice(...span)}${close}`);
    },
  },
  {
    name: 'a part left out',
    weight: 2.5,
    text(text, { random }) {
      if (tokensOf(text).length < 2) return undefined;
      const [start, end] = someTokens(text, random, 3);
      const part: TextSpan = [start, end];
      return splice(text, random.favor<TextSpan>([part, part, [0, start], [start, text.length]]), '');
    },
  },
];
