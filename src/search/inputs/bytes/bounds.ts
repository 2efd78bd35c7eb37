const MOST_BOUNDS = 12;
const MOST_NAMES = 200;
const LONGEST_LINE = 500;
/** How many constants may stand between a comparison and its number. */
const DEEPEST = 3;

const NUMBER = String.raw`(?:0x[\da-f_]+|\d[\d_]*)(?:[ui](?:8|16|32|64|size)|[ul]{1,3})?`;
const PRODUCT = new RegExp(String.raw`(?<![\w.])${NUMBER}(?:\s*(?:\*|<<)\s*${NUMBER})*(?![\w.])`, 'gi');
const COMPARISON = /(?<![-<>=])[<>](?![<>])|[=!]=|\bmin\b|\bsizeof\b/i;
const TYPE_LIMITS: [RegExp, number][] = [
  [/\b(?:S?CHAR_MAX|INT8_MAX|i8::MAX|MaxInt8|Byte\.MAX_VALUE)\b/, 2 ** 7 - 1],
  [/\b(?:UCHAR_MAX|UINT8_MAX|u8::MAX|MaxUint8)\b/, 2 ** 8 - 1],
  [/\b(?:SHRT_MAX|INT16_MAX|i16::MAX|MaxInt16|Short\.MAX_VALUE)\b/, 2 ** 15 - 1],
  [/\b(?:USHRT_MAX|UINT16_MAX|u16::MAX|MaxUint16)\b/, 2 ** 16 - 1],
  [/\b(?:INT_MAX|INT32_MAX|i32::MAX|MaxInt32|Integer\.MAX_VALUE)\b/, 2 ** 31 - 1],
  [/\b(?:UINT_MAX|UINT32_MAX|u32::MAX|MaxUint32)\b/, 2 ** 32 - 1],
];
/** Each finds a name and what it stands for: a macro, a constant, or an array's length in C, Go and Rust. */
const DEFINITIONS = [
  /^\s*#\s*define\s+(\w+)\s+(.+)/gm,
  /\b(?:const|static|final|enum\s*\{)[\w \t]{0,40}?\b(\w+)[ \t]*(?::[ \t]*\w+[ \t]*)?=[ \t]*([^;,\n]+)/g,
  /^[ \t]*(\w+)(?:[ \t]+\w+)?[ \t]*=[ \t]*([\w *<()+-]+?),?[ \t]*(?:\/\/.*|#.*)?$/gm,
  /\w[ \t*]+(\w+)\[([\w *<()+-]+)\][ \t]*[;=,]/g,
  /\b(\w+)[ \t]+(?::=[ \t]*)?\[(\w+)\]\w/g,
  /\b(\w+)[ \t]*[:=][ \t]*\[\w+;[ \t]*(\w+)\]/g,
];

function evaluate(product: string): number {
  const [first = '', ...rest] = product.split(/\s*(\*|<<)\s*/);
  const read = (text = ''): number => Number(/^(?:0x[\da-f_]+|[\d_]+)/i.exec(text)?.[0].replaceAll('_', ''));
  let value = read(first);
  for (let at = 0; at < rest.length; at += 2)
    value *= rest[at] === '*' ? read(rest[at + 1]) : 2 ** read(rest[at + 1]);
  return value;
}

function numbersIn(code: string): number[] {
  const limits = TYPE_LIMITS.flatMap(([name, limit]) => (name.test(code) ? [limit] : []));
  return [...(code.match(PRODUCT) ?? []).map(evaluate), ...limits];
}

function definitionsIn(sources: string[]): Map<string, string[]> {
  const definitions = new Map<string, string[]>();
  for (const source of sources) {
    for (const [, name = '', value = ''] of DEFINITIONS.flatMap((pattern) => [...source.matchAll(pattern)])) {
      const known = definitions.get(name) ?? [];
      if (known.length < DEEPEST) definitions.set(name, [...known, value.slice(0, LONGEST_LINE)]);
    }
  }
  return definitions;
}

/** The numbers that some lines compare against, through the constants that `sources` define. Comparisons first. */
export function readBounds(lines: string[], sources: string[]): number[] {
  const code = lines
    .filter((line) => line.length <= LONGEST_LINE)
    .map((line) => line.replace(/"(?:\\.|[^"\\])*"|\/\/.*|\/\*.*/g, ''));
  const definitions = definitionsIn(sources);
  const followed = new Set<string>();
  const resolve = (text: string, depth: number): number[] => {
    const names = (text.match(/\b[A-Za-z_]\w*/g) ?? []).filter(
      (name) => depth < DEEPEST && followed.size < MOST_NAMES && followed.size < followed.add(name).size,
    );
    const meanings = names.flatMap((name) => definitions.get(name) ?? []);
    return [...numbersIn(text), ...meanings.flatMap((meaning) => resolve(meaning, depth + 1))];
  };
  const ordered = [
    ...code.filter((line) => COMPARISON.test(line)),
    ...code.filter((line) => !COMPARISON.test(line)),
  ];
  const numbers = ordered.flatMap((line) => resolve(line, 0));
  return [...new Set(numbers)]
    .filter((number) => Number.isSafeInteger(number) && number > 1)
    .slice(0, MOST_BOUNDS);
}
