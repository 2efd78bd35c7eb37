import type { Worker } from '../../search/worker/worker.ts';

const LEAST_SHARED = 8;

/** Two workers as one. Each takes half of a batch. */
export function pairOf(first: Worker, second: Worker): Worker {
  return {
    async call(inputs, options) {
      if (inputs.length < LEAST_SHARED) return first.call(inputs, options);
      const half = inputs.length >> 1;
      const [front, back] = await Promise.all([
        first.call(inputs.slice(0, half), options),
        second.call(inputs.slice(half), options),
      ]);
      // Observations go by their place, so none may follow an input that the deadline cut off.
      return front.length < half ? front : [...front, ...back];
    },
    stop: async () => (await Promise.all([first.stop(), second.stop()])).join(''),
  };
}
