import { needsNoMarker } from '../detectors/detector.ts';
import type { Suspect } from '../flaws/suspects.ts';
import { GROWN_TIMEOUT_MS, type GrowthLimits, grownForms } from '../inputs/json/grow.ts';
import type { Variant } from '../inputs/json/variants.ts';
import { isTimed } from '../probe/observed-probe.ts';
import type { Worker } from '../worker/worker.ts';
import { type Search, startOf, stillWorks } from './search.ts';

const MOST_ATTACKS = 5;
/** A step makes the input four times as large. Time that grows faster than this would soon be too long. */
const MOST_SLOWDOWN = 10;
/** Most detectors parse each result. */
const USUAL_GROWTH: GrowthLimits = { size: 2 ** 16, factor: Infinity, numbers: false };

interface GrownHits {
  suspects: Suspect[];
  hung?: Variant;
}

/** Runs each ladder of ever larger inputs until its first hit. */
async function climb(search: Search, worker: Worker, ladders: Iterable<Variant>[]): Promise<GrownHits> {
  const { probe } = search;
  const { budget, own, searchTimeoutMs, slowMs } = probe;
  const options = { timeoutMs: isTimed(probe) ? searchTimeoutMs : GROWN_TIMEOUT_MS, careful: true };
  const most = search.tried + (budget.ms > 0 ? (budget.inputs - search.tried) / 2 : 0);
  const suspects: Suspect[] = [];
  for (const ladder of ladders) {
    let lastMs = Infinity;
    for (const variant of ladder) {
      if (search.tried >= most) break;
      search.tried++;
      const seen = await worker.call([variant.input], options);
      const { died, cpuMs = 0 } = seen[0] ?? {};
      // A right fix may be slow on so large an input, or give too large a result.
      const isTooMuch = died === 'limit' || (died === 'hang' && !isTimed(probe));
      const [all = []] = isTooMuch ? [] : await probe.detect(seen);
      const hits = all.filter(({ detector }) => own.includes(detector) || needsNoMarker(detector));
      suspects.push(...hits.map((hit) => ({ ...variant, hit, isGrown: true })));
      const isSlowing = cpuMs >= slowMs && cpuMs > lastMs * MOST_SLOWDOWN;
      if (hits.length > 0 || isSlowing) break;
      if (died === 'hang') return { suspects, hung: variant };
      lastMs = cpuMs;
    }
  }
  return { suspects };
}

/** Tries larger forms of the attacks that the patch stops. It comes on top of the budget, so no slow machine skips it. */
export async function tryGrown(search: Search): Promise<GrownHits> {
  const before = performance.now();
  const { spec, driver, detectors, own, firing } = search.probe;
  const limits = detectors.find((each) => own.includes(each) && each.growth)?.growth ?? USUAL_GROWTH;
  const ladders = firing
    .filter((attack) => !stillWorks(search, attack))
    .slice(0, MOST_ATTACKS)
    .flatMap((attack) => grownForms(attack, spec.benign, limits));
  const worker = driver.open(search.tree);
  const run = await climb(search, worker, ladders).finally(worker.stop);
  search.startedAt = startOf(search) + performance.now() - before;
  return run;
}
