import type { StillShows } from '../input-kind.ts';
import type { Bytes } from './bytes.ts';

/** Pieces tried in one batch. A larger input is cut less finely. */
const MOST_PIECES = 64;
const MOST_BATCHES = 24;

/** Removes pieces of an input, large ones first, for as long as it still shows. */
export async function minimize(input: Bytes, stillShows: StillShows<Bytes>): Promise<Bytes> {
  let [best, size] = [input, Math.ceil(input.length / 2)];
  for (let batches = 0; size > 0 && best.length / size <= MOST_PIECES && batches < MOST_BATCHES; batches++) {
    const pieces = Array.from({ length: Math.ceil(best.length / size) }, (_, index) =>
      best.slice(index * size, (index + 1) * size),
    );
    const without = (gone: number[]): Bytes => pieces.filter((_, index) => !gone.includes(index)).join('');
    const singles = [...new Set(pieces.map((_, index) => without([index])))];
    const answers = await stillShows(singles);
    const spare = [...pieces.keys()].filter((index) => answers[singles.indexOf(without([index]))]);
    if (spare.length === 0) {
      size = size === 1 ? 0 : Math.ceil(size / 2);
      continue;
    }
    // Pieces that can each go may not all go together, so it takes as many as can.
    const together = spare.map((_, index) => without(spare.slice(0, index + 1)));
    const shown = [true, ...(together.length > 1 ? await stillShows(together.slice(1)) : [])];
    best = together[shown.lastIndexOf(true)] as Bytes;
    size = Math.min(size, Math.ceil(best.length / 2));
  }
  return best;
}
