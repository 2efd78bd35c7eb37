// RFC 9112 §2.2 lets a bare LF end a line, and a layer after the check may decode, narrow or split the text.
import { forTextsLike, type Rewrite } from './rewrite.ts';

const BREAK = /(?:[\r\n]|%0[ad]){1,8}(?=[\w-]+(?::|%3a))/i;
const PARAMETER = /"?; ?(?=[\w-]+\*?=)/;

const BREAKS = [
  '\n',
  '\r',
  // What is left once a pair, or the first break, has been removed.
  '\r\r\n\n',
  '\r\n\r\n',
  '\r\na\r\n',
  '%0d%0a',
  '%0A',
  // Written as Latin-1, these lose their high byte.
  '\u010d\u010a',
  '\u560d\u560a',
  '\n\r\n',
  '%250d%250a',
  '\0\r\n',
  ' \r\n',
  '\r\n \r\n',
  // Python's `splitlines` ends a line at each of these.
  '\x0b',
  '\x1c',
  '\x85',
  '\u2028',
];

export const headers: Rewrite[] = forTextsLike(BREAK, [
  {
    name: 'another line ending',
    weight: 10,
    text: (text, { random }) => text.replace(BREAK, random.favor(BREAKS)),
  },
  {
    // A pattern that ends in `$` lets one final line break through, and the next field then starts a line.
    name: 'a line ending at the very end',
    weight: 2,
    text: (text, { random }) =>
      text.slice(0, Math.max(0, text.search(BREAK))) + random.favor(['\n', '\r\n', '\r', '\n\n']),
  },
  {
    name: 'a header name that holds a line',
    weight: 3,
    text: (text, { random }) => text.replace(BREAK, `: a${random.favor(['\r\n', '\n'])}`),
  },
  {
    name: "another way out of the header's parameter",
    weight: 5,
    when: PARAMETER,
    text: (text, { random }) =>
      text.replace(PARAMETER, random.favor([';', '"; ', '\\"; ', ';;', '""; ', ';\t', '%3B ', ', '])),
  },
]);
