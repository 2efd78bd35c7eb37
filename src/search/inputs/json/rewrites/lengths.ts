// A check may give up, cut the text short or switch methods at a limit. Backtracking grows with a repeated part.
import type { Kit, Rewrite } from './rewrite.ts';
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
const SPOILERS = ['!', '', '\n!', '\0', 'a', '"'];

const nearLimit = ({ dice, dictionary, longest }: Kit): number =>
  Math.min(dictionary.limit(dice) + dice.favor([0, -1, 1]), longest);

/** Repeats a unit between two texts, to the greatest length or to one of the code's limits. */
function pump(before: string, unit: string, after: string, kit: Kit): string | undefined {
  if (unit === '') return undefined;
  const { dice, longest } = kit;
  const spoiler = dice.favor(SPOILERS);
  const tail = dice.favor([after + spoiler, spoiler, spoiler + after]);
  const room = (dice.chance(0.7) ? longest : nearLimit(kit)) - before.length - tail.length;
  return room > 0 ? before + unit.repeat(room / unit.length) + tail : undefined;
}

export const lengths: Rewrite[] = [
  {
    name: 'a length at a limit',
    weight: 0.4,
    text(text, kit) {
      const filler = kit.dice.favor(FILLERS);
      const room = Math.min(nearLimit(kit), 9000) - kit.dice.pick([text.length, 0]);
      return room > 0
        ? insert(text, someEdge(text, kit.dice), filler.repeat(room / filler.length))
        : undefined;
    },
  },
];

/** For `slow-input`. Each makes a long input out of a short one. */
export const pumps: Rewrite[] = [
  {
    name: 'a long run of one character alone',
    weight: 2.5,
    text: (_, kit) => pump('', kit.dice.pick(UNITS), '', kit),
  },
  {
    name: 'a long run of another character',
    weight: 4,
    text(text, kit) {
      const [start, end] = someTokens(text, kit.dice);
      const [cut, resume] = kit.dice.pick([
        [start, start],
        [start, end],
        [end, end],
      ]);
      return pump(text.slice(0, cut), kit.dice.favor(UNITS), text.slice(resume), kit);
    },
  },
  {
    name: 'a long run of a part of the input',
    weight: 4,
    text(text, kit) {
      const [start, end] = kit.dice.chance(0.15) ? [0, text.length] : someTokens(text, kit.dice, 4);
      const part = text.slice(start, end);
      const unit = kit.dice.favor([part, part.charAt(0), part + kit.dice.favor(UNITS)]);
      return pump(text.slice(0, start), unit, text.slice(end), kit);
    },
  },
  {
    name: 'a long run of two characters',
    weight: 2,
    text(text, kit) {
      const at = someEdge(text, kit.dice);
      return pump(text.slice(0, at), kit.dice.favor(UNITS) + kit.dice.favor(UNITS), text.slice(at), kit);
    },
  },
  {
    name: "a long run that one of the code's patterns repeats",
    weight: 4,
    text(text, kit) {
      const { before, unit } = kit.dictionary.loop(kit.dice);
      const at = someEdge(text, kit.dice);
      const [head, tail] = kit.dice.chance(0.4) ? ['', ''] : [text.slice(0, at), text.slice(at)];
      return pump(head + before, unit, tail, kit);
    },
  },
  {
    name: "a long run of a word of the code's own",
    weight: 3,
    text(text, kit) {
      const [at, word] = [someEdge(text, kit.dice), kit.dictionary.word(kit.dice)];
      const [lead, unit] = kit.dice.pick([
        ['', word],
        [word, kit.dice.favor(UNITS)],
      ]);
      const [head, tail] = kit.dice.chance(0.3) ? ['', ''] : [text.slice(0, at), text.slice(at)];
      return pump(head + lead, unit as string, tail, kit);
    },
  },
  {
    name: 'deep nesting',
    weight: 0.7,
    text(text, kit) {
      const [open = '', close = ''] = kit.dice.pick(['()', '[]', '{}', '<>', '**', '  ']);
      const span = someTokens(text, kit.dice);
      const depth = Math.max(0, ((kit.dice.chance(0.7) ? kit.longest : nearLimit(kit)) - text.length) / 2);
      return splice(text, span, open.repeat(depth) + text.slice(...span) + close.repeat(depth));
    },
  },
];
