import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

/** Every choice of a search comes from here, so that a seed repeats it. */
export interface Random {
  /** From 0 to `bound - 1`. */
  below(bound: number): number;
  chance(probability: number): boolean;
  pick<T>(items: ArrayLike<T>): T;
  /** The earlier an item stands, the more often it comes up. */
  favor<T>(items: ArrayLike<T>): T;
  weigh<T extends { weight: number }>(items: T[]): T;
}

// A search draws from the same few lists all the time.
const knownSums = new WeakMap<object, number[]>();

function runningSums(items: { weight: number }[]): number[] {
  let sums = knownSums.get(items);
  if (!sums) {
    sums = [];
    for (const { weight } of items) sums.push((sums.at(-1) ?? 0) + weight);
    knownSums.set(items, sums);
  }
  return sums;
}

export function seededRandom(seed: number): Random {
  // The generator takes 32 bits, and a seed may have more.
  const generator = xoroshiro128plus(seed ^ Math.floor(seed / 2 ** 32));
  // Its first numbers are alike for neighboring seeds.
  generator.jump();
  const fraction = (): number => (generator.next() >>> 0) / 2 ** 32;
  const below = (bound: number): number => Math.floor(fraction() * bound);
  return {
    below,
    chance: (probability) => fraction() < probability,
    pick: <T>(items: ArrayLike<T>) => items[below(items.length)] as T,
    favor: <T>(items: ArrayLike<T>) => items[Math.floor(fraction() ** 2 * items.length)] as T,
    weigh(items) {
      const sums = runningSums(items);
      const drawn = fraction() * (sums.at(-1) as number);
      let [low, high] = [0, sums.length - 1];
      while (low < high) {
        const middle = (low + high) >> 1;
        if ((sums[middle] as number) > drawn) high = middle;
        else low = middle + 1;
      }
      return items[low] as (typeof items)[number];
    },
  };
}
