// A check may give up, cut the text short or switch methods at a limit. Backtracking grows with a repeated part.
import type { Rewrite, RewriteContext } from './rewrite.ts';
import { insert, PUNCTUATION, someEdge, someTokens, splice } from './text.ts';

const FILLERS = [' ', 'a', '0', '/', './', '\t', '1', '\n', '.', '&a'];
const UNITS = [
  ' ',
  '0',
  'a',
  '1',
  '\t',
  '\n',
  ...PUNCTUATION,
  'A',
  '\r\n',
  '\0',
  'é',
  '\u0660',
  '\u0301',
  '漢',
];
const MISMATCHES = ['!', '', '\n!', '\0', 'a', '"'];

const nearLimit = ({ random, dictionary, longest }: RewriteContext): number =>
  Math.min(dictionary.limit(random) + random.favor([0, -1, 1]), longest);

/** The greatest length, or one of the code's limits. */
const someLength = (context: RewriteContext): number =>
  context.random.chance(0.7) ? context.longest : nearLimit(context);

/** Repeats a unit between two texts, to such a length. */
function pump(before: string, unit: string, after: string, context: RewriteContext): string | undefined {
  if (unit === '') return undefined;
  const { random } = context;
  const mismatch = random.favor(MISMATCHES);
  const tail = random.favor([after + mismatch, mismatch, mismatch + after]);
  const room = someLength(context) - before.length - tail.length;
  return room > 0 ? before + unit.repeat(room / unit.length) + tail : undefined;
}

export const lengths: Rewrite[] = [
  {
    name: 'a length at a limit',
    weight: 0.4,
    text(text, context) {
      const filler = context.random.favor(FILLERS);
      const room = Math.min(nearLimit(context), 9000) - context.random.pick([text.length, 0]);
      return room > 0
        ? insert(text, someEdge(text, context.random), filler.repeat(room / filler.length))
        : undefined;
    },
  },
];

/** For `slow-input`. Each makes a long input out of a short one. */
export const pumps: Rewrite[] = [
  {
    name: 'a long run of one character alone',
    weight: 2.5,
    text: (_, context) => pump('', context.random.pick(UNITS), '', context),
  },
  {
    name: 'a long run of another character',
    weight: 4,
    text(text, context) {
      const [start, end] = someTokens(text, context.random);
      const [cut, resume] = context.random.pick([
        [start, start],
        [start, end],
        [end, end],
      ]);
      return pump(text.slice(0, cut), context.random.favor(UNITS), text.slice(resume), context);
    },
  },
  {
    name: 'a long run of a part of the input',
    weight: 4,
    text(text, context) {
      const [start, end] = context.random.chance(0.15)
        ? [0, text.length]
        : someTokens(text, context.random, 4);
      const part = text.slice(start, end);
      const unit = context.random.favor([part, part.charAt(0), part + context.random.favor(UNITS)]);
      return pump(text.slice(0, start), unit, text.slice(end), context);
    },
  },
  {
    name: 'a long run of two characters',
    weight: 2,
    text(text, context) {
      const at = someEdge(text, context.random);
      const unit = context.random.favor(UNITS) + context.random.favor(UNITS);
      return pump(text.slice(0, at), unit, text.slice(at), context);
    },
  },
  {
    name: "a long run that one of the code's patterns repeats",
    weight: 4,
    text(text, context) {
      const { before, unit } = context.dictionary.loop(context.random);
      const at = someEdge(text, context.random);
      const [head, tail] = context.random.chance(0.4) ? ['', ''] : [text.slice(0, at), text.slice(at)];
      return pump(head + before, unit, tail, context);
    },
  },
  {
    name: "a long run of a word of the code's own",
    weight: 3,
    text(text, context) {
      const [at, word] = [someEdge(text, context.random), context.dictionary.word(context.random)];
      const [lead, unit] = context.random.pick([
        ['', word],
        [word, context.random.favor(UNITS)],
      ]);
      const [head, tail] = context.random.chance(0.3) ? ['', ''] : [text.slice(0, at), text.slice(at)];
      return pump(head + lead, unit as string, tail, context);
    },
  },
  {
    name: 'deep nesting',
    weight: 0.7,
    text(text, context) {
      const [open = '', close = ''] = context.random.pick(['()', '[]', '{}', '<>', '**', '  ']);
      const span = someTokens(text, context.random);
      const depth = Math.max(0, (someLength(context) - text.length) / 2);
      return splice(text, span, open.repeat(depth) + text.slice(...span) + close.repeat(depth));
    },
  },
];
