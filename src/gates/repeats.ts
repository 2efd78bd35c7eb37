import { CONFIDENCE, missedRate } from '../stats/missed-rate.ts';
import { InputError } from '../verdict/input-error.ts';

const [FEWEST, MOST] = [5, 10_000];

// The steps are wide, and go by the fastest run, so that load seldom changes the count.
const STEPS = {
  tests: [
    { underMs: 250, runs: 60 },
    { underMs: 1000, runs: 30 },
    { underMs: 2000, runs: 15 },
  ],
  // A case may have many checks, and a benchmark many patches.
  check: [
    { underMs: 100, runs: 30 },
    { underMs: 250, runs: 15 },
  ],
};

function chosenRuns(): number | undefined {
  const text = process.env.PATCHASSAY_REPEATS;
  if (!text) return undefined;
  const runs = Number(text);
  if (Number.isInteger(runs) && runs >= FEWEST && runs <= MOST) return runs;
  throw new InputError(`PATCHASSAY_REPEATS must be a whole number from ${FEWEST} to ${MOST}.`);
}

/** How often a command must pass with a patch, since an exploit may work only now and then. A slow one gets no extra runs. */
export const repeatsFor = (what: keyof typeof STEPS, fastestMs: number): number =>
  chosenRuns() ?? STEPS[what].find(({ underMs }) => fastestMs < underMs)?.runs ?? 0;

/** Rounded up, so that it never claims more than the runs show. */
function percent(rate: number): string {
  const steps = rate < 0.001 ? 1000 : rate < 0.1 ? 10 : 1;
  return `${Math.ceil(rate * 100 * steps) / steps}%`;
}

/** The sentence that says what so many good runs could have missed. */
export const couldHaveMissed = (runs: number): string =>
  `A failure in up to ${percent(missedRate(runs))} of runs could have been missed (${CONFIDENCE * 100}% confidence).`;
