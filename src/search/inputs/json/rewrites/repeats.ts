// A filter that runs once, stops at its first match, or looks only at the start or the end.
import type { Rewrite } from './rewrite.ts';
import { insert, someEdge, someSpot, someTokens, splice } from './text.ts';

export const repeats: Rewrite[] = [
  {
    name: 'a token nested in itself',
    weight: 3,
    text(text, { random }) {
      const part = text.slice(...someTokens(text, random, 4));
      if (part.length < 2) return undefined;
      const nest = (inner: string, at: number): string => insert(part, at, inner);
      const at = random.pick([part.length >> 1, part.length - 1, 1]);
      const nested = random.chance(0.8) ? nest(part, at) : nest(nest(part, at), at);
      return random.chance(0.5) ? text.replaceAll(part, () => nested) : text.replace(part, () => nested);
    },
  },
  {
    name: 'a part said twice',
    weight: 2.5,
    text(text, { random }) {
      const span = someTokens(text, random, 4);
      const part = text.slice(...span);
      return random.chance(0.7)
        ? splice(text, span, part.repeat(random.favor([2, 2, 3, 12])))
        : insert(text, someEdge(text, random), part);
    },
  },
  {
    name: 'a part said twice',
    weight: 0.7,
    text: (text, { random }) => text + random.favor(['', ' ', '\n', ',', ';', '&', '/', '.']) + text,
  },
  {
    name: "a word of the code's own, put in",
    weight: 4,
    text: (text, { random, dictionary }) =>
      insert(
        text,
        someSpot(text, random),
        dictionary.word(random) + random.favor(['', '', '', '.', '/', ':', ' ', '=']),
      ),
  },
  {
    name: "a word of the code's own, in place of a part",
    weight: 3,
    text: (text, { random, dictionary }) =>
      splice(text, someTokens(text, random, random.pick([1, 1, 3])), dictionary.word(random)),
  },
];
