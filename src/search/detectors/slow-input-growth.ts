import type { Tree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { barerForms, resize, sizeOf } from '../inputs/json/scale.ts';
import type { ObservedProbe } from '../probe/observed-probe.ts';

// Twice the input takes twice the time if the work is linear, and four times if it is quadratic.
const LEAST_GROWTH = 2.8;
// The reported input is well over the limit, so that it replays on a faster machine.
const WANTED_MARGIN = 3;
const RUNGS_TO_A_DOUBLING = 2;
const RUNGS = 26;

interface Slowness {
  input: Json;
  /** `unscalable` has no long part to shorten, and `endless` is that and was stopped. */
  kind: 'grows' | 'linear' | 'unscalable' | 'endless';
  cpuMs: number;
  proof: string;
}

const describe = ({ cpuMs, isStopped }: Time): string => `${isStopped ? 'over ' : ''}${cpuMs} ms`;

interface Time {
  cpuMs: number;
  isStopped: boolean;
}

/** Noise only ever adds time. */
const quicker = (a: Time, b: Time): Time => (b.cpuMs < a.cpuMs ? b : a);

const took = (time: Time): string => `it took ${describe(time)} of CPU time`;

function growthOf(whole: Time, half: Time, quarter: Time): Omit<Slowness, 'input'> {
  // Over two doublings too, since one step can be a pause for garbage collection.
  const grows = whole.cpuMs >= half.cpuMs * LEAST_GROWTH && whole.cpuMs >= quarter.cpuMs * LEAST_GROWTH ** 2;
  const kind = half.isStopped ? 'endless' : grows ? 'grows' : 'linear';
  return { kind, cpuMs: whole.cpuMs, proof: `${took(whole)}, and ${describe(half)} at half the length` };
}

/** Measures an input at growing sizes, and keeps the smallest that is plainly slow. Nothing if it is under the limit. */
export async function confirmGrowth(
  { spec, driver, slowMs: limitMs }: ObservedProbe,
  tree: Tree,
  found: Json,
  mayChange: boolean,
): Promise<Slowness | undefined> {
  const worker = driver.open(tree);
  // These run first, so that loading and compiling are not counted.
  const warmUp = spec.benign.slice(0, 2);
  const time = async (each: Json): Promise<Time> => {
    const options = { timeoutMs: Math.max(2000, limitMs * WANTED_MARGIN * 2), careful: true };
    const { cpuMs = 0, died } = (await worker.call([...warmUp, each], options)).at(-1) ?? {};
    return { cpuMs, isStopped: died === 'hang' };
  };
  let input = found;
  const atRung = (rung: number, whole = input): Json =>
    resize(whole, (repeats) => Math.ceil(repeats / 2 ** (rung / RUNGS_TO_A_DOUBLING)));

  try {
    const isScalable = sizeOf(atRung(RUNGS_TO_A_DOUBLING)) < sizeOf(input) * 0.8;
    let rung = isScalable ? RUNGS : 0;
    let first = await time(atRung(rung));
    while (rung > 0 && first.cpuMs < limitMs * WANTED_MARGIN && !first.isStopped)
      first = await time(atRung(--rung));
    if (mayChange && isScalable && first.cpuMs < limitMs * WANTED_MARGIN && !first.isStopped) {
      // A hit that is only just slow is tried at twice the length. The code may refuse that.
      const longer = await time(atRung(-RUNGS_TO_A_DOUBLING));
      if (longer.cpuMs > first.cpuMs * LEAST_GROWTH) [first, rung] = [longer, -RUNGS_TO_A_DOUBLING];
    }
    if (first.cpuMs < limitMs) return undefined;
    for (const barer of mayChange && isScalable ? barerForms(found) : []) {
      if ((await time(atRung(rung, barer))).cpuMs < first.cpuMs * 0.8) continue;
      input = barer;
      break;
    }

    await worker.stop();
    const slow = atRung(rung);
    const whole = quicker(first, await time(slow));
    if (whole.cpuMs < limitMs) return undefined;
    if (!isScalable)
      return {
        input,
        kind: whole.isStopped ? 'endless' : 'unscalable',
        cpuMs: whole.cpuMs,
        proof: took(whole),
      };
    const halved = async (times: number): Promise<Time> => {
      const shorter = atRung(rung + RUNGS_TO_A_DOUBLING * times);
      return quicker(await time(shorter), await time(shorter));
    };
    return { input: slow, ...growthOf(whole, await halved(1), await halved(2)) };
  } finally {
    await worker.stop();
  }
}
