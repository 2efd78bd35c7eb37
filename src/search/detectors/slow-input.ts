import { integer, mapping } from '../../case/fields.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { LARGEST_GROWTH } from '../inputs/json/grow.ts';
import { type Detector, oneByOne } from './detector.ts';
import { confirmSlowness } from './slow-input-confirm.ts';

const USUAL_CPU_MS = 1000;
const MOST_CPU_MS = 60_000;
const MARKER_LENGTH = 50_000;

const slowMs = (options: Record<string, Json>): number => Number(options.cpuMs ?? USUAL_CPU_MS);

export const slowInput: Detector = {
  name: 'slow-input',
  options: mapping('{ cpuMs: 100 }', {
    cpuMs: integer(`a whole number of milliseconds from 1 to ${MOST_CPU_MS}, such as \`100\``, 1, MOST_CPU_MS)
      .optional()
      .describe('The CPU time at which one input is too slow. The default is 1000.'),
  }),
  weaknesses: { cwes: [1333, 407, 400], rank: 12 },
  needs: ['cpu'],
  markers: [' ', 'a', '1', '/', '.', 'a.', '../'].map(
    (unit) => `${unit.repeat(MARKER_LENGTH / unit.length)}!`,
  ),
  // Far beyond this, linear work is slow too.
  growth: { ...LARGEST_GROWTH, factor: 16, numbers: false },
  prepare: ({ options }) =>
    oneByOne(({ cpuMs, died }) => {
      if (died === 'hang') return { proof: 'it did not finish' };
      return (cpuMs ?? 0) >= slowMs(options) ? { proof: `it took ${cpuMs} ms of CPU time` } : undefined;
    }),
  slowMs,
  confirm: confirmSlowness,
  pin: (context) => ({ kind: 'is-quick', cpuMs: context.slowMs }),
};
