import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { pairedDifference, type TallyPair } from '../../src/stats/paired.ts';

/** How cases arise: each side's chance of a clean fix at one, and the true mean of their difference. */
export interface World {
  draw: (random: () => number) => [number, number];
  difference: number;
}

const both = (chance: number): [number, number] => [chance, chance];

export const WORLDS = {
  'equal, even odds': { draw: () => both(0.5), difference: 0 },
  'equal, hard cases': { draw: (random) => both(0.2 * random()), difference: 0 },
  'equal, unlike strengths': { draw: (random) => [random(), random()], difference: 0 },
  'equal, repeats are copies': {
    draw: (random) => [Math.round(random()), Math.round(random())],
    difference: 0,
  },
  '20 points on every case': {
    draw: (random) => {
      const chance = 0.8 * random();
      return [chance + 0.2, chance];
    },
    difference: 0.2,
  },
  '10 points, from 1 case in 10': { draw: (random) => (random() < 0.1 ? [1, 0] : both(1)), difference: 0.1 },
  '80 points': { draw: () => [0.9, 0.1], difference: 0.8 },
} satisfies Record<string, World>;

/** The shares of made-up benchmarks in which a difference is detected, and the interval holds the truth. */
export function simulate(world: World, cases: number, repeats: [number, number], rounds: number) {
  const generator = xoroshiro128plus(cases * 1000 + repeats[0] + repeats[1]);
  generator.jump();
  const random = (): number => uniformFloat64(generator);
  const tally = (chance: number, of: number) => {
    let count = 0;
    for (let repeat = 0; repeat < of; repeat++) if (random() < chance) count++;
    return { count, of };
  };
  let [detected, covered] = [0, 0];
  for (let round = 0; round < rounds; round++) {
    const pairs = Array.from({ length: cases }, (): TallyPair => {
      const [a, b] = world.draw(random);
      return [tally(a, repeats[0]), tally(b, repeats[1])];
    });
    const { isDetected, interval } = pairedDifference(pairs);
    if (isDetected) detected++;
    if (interval[0] <= world.difference && world.difference <= interval[1]) covered++;
  }
  return { detected: detected / rounds, covered: covered / rounds };
}
