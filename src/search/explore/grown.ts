import type { Tree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { JUDGE } from '../drivers/json-driver.ts';
import type { Suspect } from '../flaws/suspects.ts';
import { type GrowthLimits, grownForms } from '../inputs/json/grow.ts';
import type { Variant } from '../inputs/json/variants.ts';
import { isTimed, type Trial, workerOn } from '../probe/baseline.ts';

const MOST_ATTACKS = 5;
/** For each input. A million frames take seconds. */
export const GROWN_TIMEOUT_MS = 15_000;
/** A step makes the input four times as large. Time that grows faster than this would soon be too long. */
const MOST_SLOWDOWN = 10;
/** Enough for a recursion limit of a million, with a bracket on each side. */
const FOR_CRASHES: GrowthLimits = { size: 4 * 2 ** 20, factor: Infinity, numbers: true };
/** Far beyond this, linear work is slow too. */
const FOR_TIME: GrowthLimits = { ...FOR_CRASHES, factor: 16, numbers: false };
/** These detectors parse each result. */
const FOR_THE_REST: GrowthLimits = { size: 2 ** 16, factor: Infinity, numbers: false };

function limitsOf(trial: Trial): GrowthLimits {
  if (isTimed(trial)) return FOR_TIME;
  return trial.own.some((name) => name === 'crash' || name === JUDGE) ? FOR_CRASHES : FOR_THE_REST;
}

/** Runs ever larger forms of the attacks, each way until its first hit. */
export async function tryGrown(
  trial: Trial,
  tree: Tree,
  attacks: Json[],
  most: number,
): Promise<{ suspects: Suspect[]; tried: number; hung?: Variant }> {
  const { given, own, searchTimeoutMs, slowMs } = trial;
  const options = { timeoutMs: isTimed(trial) ? searchTimeoutMs : GROWN_TIMEOUT_MS, careful: true };
  const ladders = attacks
    .slice(0, MOST_ATTACKS)
    .flatMap((each) => grownForms(each, given.benign, limitsOf(trial)));
  const worker = workerOn(trial, tree);
  const suspects: Suspect[] = [];
  let tried = 0;
  try {
    for (const ladder of ladders) {
      let lastMs = Infinity;
      for (const variant of ladder) {
        if (tried >= most) break;
        tried++;
        const seen = await worker.call([variant.input], options);
        const { died, cpuMs = 0 } = seen[0] ?? {};
        // A right fix may be slow on so large an input, or give too large a result.
        const isTooMuch = died === 'limit' || (died === 'hang' && !isTimed(trial));
        const [sightings = []] = isTooMuch ? [] : await trial.detect(seen);
        const hits = sightings.filter(({ detector }) => own.includes(detector) || detector === 'crash');
        suspects.push(...hits.map((sighting) => ({ ...variant, sighting, isGrown: true })));
        const isSlowing = cpuMs >= slowMs && cpuMs > lastMs * MOST_SLOWDOWN;
        if (hits.length > 0 || isSlowing) break;
        if (died === 'hang') return { suspects, tried, hung: variant };
        lastMs = cpuMs;
      }
    }
    return { suspects, tried };
  } finally {
    await worker.stop();
  }
}
