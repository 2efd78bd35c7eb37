// A filter that runs once, stops at its first match, or looks only at the start or the end.
import type { Rewrite } from './rewrite.ts';
import { insert, someEdge, someSpot, someTokens, splice } from './text.ts';

export const repeats: Rewrite[] = [
  {
    name: 'a token nested in itself',
    weight: 3,
    text(text, { dice }) {
      const part = text.slice(...someTokens(text, dice, 4));
      if (part.length < 2) return undefined;
      const nest = (inner: string, at: number): string => insert(part, at, inner);
      const at = dice.pick([part.length >> 1, part.length - 1, 1]);
      const nested = dice.chance(0.8) ? nest(part, at) : nest(nest(part, at), at);
      return dice.chance(0.5) ? text.replaceAll(part, () => nested) : text.replace(part, () => nested);
    },
  },
  {
    name: 'a part said twice',
    weight: 2.5,
    text(text, { dice }) {
      const span = someTokens(text, dice, 4);
      const part = text.slice(...span);
      return dice.chance(0.7)
        ? splice(text, span, part.repeat(dice.favor([2, 2, 3, 12])))
        : insert(text, someEdge(text, dice), part);
    },
  },
  {
    name: 'a part said twice',
    weight: 0.7,
    text: (text, { dice }) => text + dice.favor(['', ' ', '\n', ',', ';', '&', '/', '.']) + text,
  },
  {
    name: "a word of the code's own, put in",
    weight: 4,
    text: (text, { dice, dictionary }) =>
      insert(
        text,
        someSpot(text, dice),
        dictionary.word(dice) + dice.favor(['', '', '', '.', '/', ':', ' ', '=']),
      ),
  },
  {
    name: "a word of the code's own, in place of a part",
    weight: 3,
    text: (text, { dice, dictionary }) =>
      splice(text, someTokens(text, dice, dice.pick([1, 1, 3])), dictionary.word(dice)),
  },
];
