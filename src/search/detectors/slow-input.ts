import type { Json } from '../../languages/common/worker/protocol.ts';
import { type Detector, oneByOne } from './detector.ts';

const USUAL_CPU_MS = 1000;
const BAIT_LENGTH = 50_000;

export const cpuLimit = (options: Record<string, Json>): number => Number(options.cpuMs ?? USUAL_CPU_MS);

/** A hit is only a suspect until `confirmGrowth` has shown that the time grows faster than the input. */
export const slowInput: Detector = {
  needs: 'cpu',
  baits: [' ', 'a', '1', '/', '.', 'a.', '../'].map((unit) => `${unit.repeat(BAIT_LENGTH / unit.length)}!`),
  prepare: ({ options }) =>
    oneByOne(({ cpuMs, died }) => {
      if (died === 'hang') return { proof: 'it did not finish' };
      return (cpuMs ?? 0) >= cpuLimit(options) ? { proof: `it took ${cpuMs} ms of CPU time` } : undefined;
    }),
};
