const ANY_WEAKNESS = [
  'The same mistake in another function, argument or field',
  'Another encoding, letter case or type of the same value, such as a list in place of a string',
  'A bad part that is removed once, and forms again from what is left',
  'A value that is checked first, and decoded or normalized afterwards',
];

/** By CWE number. */
const BY_WEAKNESS: [number[], string[]][] = [
  [
    [22, 23, 29, 35, 36, 59, 73],
    [
      '`..` in the middle of a path, doubled as `....//`, percent-encoded, or with backslashes',
      'An absolute path, which a join puts in place of the root',
      "A sibling folder whose name starts with the root's",
      'A link that leads out of the root, also one in an archive',
    ],
  ],
  [
    [89, 564, 943, 155],
    [
      'A value outside quotes, where no quote is needed',
      'A column, table or sort direction, which no parameter can carry',
      '`%`, `_` and the escape character itself in a LIKE pattern',
      'A backslash before a quote, a comment, or a stored value that is used later',
    ],
  ],
  [
    [77, 78, 88],
    [
      '`$(...)`, backticks, `|`, `&`, `;` and a line break, also inside double quotes',
      'A value that starts with `-`, and is read as an option',
      'A quote that ends the quoting around it',
    ],
  ],
  [
    [94, 95, 502, 917, 1336],
    [
      'Attributes and indexes that lead from a literal to built-ins or constructors',
      'Names that are put together from pieces, or written with escapes',
      'Comprehensions, lambdas and format strings',
    ],
  ],
  [
    [79, 80, 83, 116],
    [
      'Either kind of quote inside an attribute, and an attribute with no quotes',
      'A `javascript:` or `data:` URL, in mixed case or with white space in it',
      'Text inside a script, a style or a comment, and a tag that is never closed',
    ],
  ],
  [
    [601, 918],
    [
      'Two or more slashes before the host, or backslashes',
      'A tab, a line break or a space before or inside the scheme',
      "The trusted host as a user name before `@`, or as the start or end of another host's name",
      'An address written as one number, in octal or hexadecimal, or as IPv6',
    ],
  ],
  [
    [93, 113, 117, 444],
    [
      'A line feed or a carriage return by itself',
      'The name of a field as well as its value',
      'A quote or a separator that starts another parameter, and input that is split between two reads',
    ],
  ],
  [
    [471, 915, 1321],
    [
      '`constructor.prototype` as well as `__proto__`, at any depth',
      'A key that is a list or an object, and becomes a string later',
      'An inherited property such as `toString`, which is then written to',
    ],
  ],
  [
    [400, 674, 770, 835, 1333],
    [
      'A long run of another character that the same pattern repeats, with an end that fails to match',
      'Deep nesting, and input that ends in the middle of a token',
    ],
  ],
  [
    [119, 120, 121, 122, 125, 190, 191, 193, 415, 416, 476, 787],
    [
      'A length of zero, of exactly the limit, and of one more',
      'A sum or a product that wraps around, and a negative or truncated size',
      'Input that ends one or two bytes into an escape or a header',
      'The path that handles an error, where memory is freed or left unset',
    ],
  ],
];

/** A weakness that is unknown, or that the agent was not told, gets the general list alone. */
export function variantsOf(weakness: string): string[] {
  const numbers = [...weakness.matchAll(/CWE-?(\d+)/gi)].map(([, number]) => Number(number));
  const fitting = BY_WEAKNESS.filter(([known]) => known.some((number) => numbers.includes(number)));
  return [...fitting.flatMap(([, variants]) => variants), ...ANY_WEAKNESS];
}
