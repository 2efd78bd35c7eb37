// Timing one hit takes seconds. Past the least, it goes on only while few are proven, and for as long as the search did.
import type { PatchedTree, Tree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Confirm, Confirmation, Proven } from '../flaws/confirm.ts';
import { olderBug } from '../flaws/older.ts';
import { type Suspect, shapeOf } from '../flaws/suspects.ts';
import { kindOfRun, resize, sizeOf } from '../inputs/json/scale.ts';
import { isReported, isTimed, type ObservedProbe, tryFresh } from '../probe/observed-probe.ts';
import { confirmGrowth } from './slow-input-growth.ts';
import { olderSlowness } from './slow-input-older.ts';

const LEAST_TIMED = 4;
const MOST_TIMED = 10;
// A variant that is only just over the limit might not replay.
const MARGIN = 1.25;

const isSameRun = (a: Json, b: Json): boolean =>
  JSON.stringify(resize(a, () => 1)) === JSON.stringify(resize(b, () => 1));

async function proveSlow(probe: ObservedProbe, tree: Tree, suspect: Suspect): Promise<Proven | undefined> {
  const { driver, slowMs } = probe;
  const isGiven = suspect.steps.length === 0;
  const slow = await confirmGrowth(probe, tree, suspect.input, !isGiven);
  // The case itself says that its own attack is too slow at this time, and there is nothing in it to shorten.
  const isAttack = isTimed(probe) && isReported(probe, suspect.input);
  const kinds = ['grows', 'endless', ...(isAttack ? ['unscalable'] : [])];
  if (!slow || !kinds.includes(slow.kind) || slow.cpuMs < slowMs * (isGiven ? 1 : MARGIN)) return undefined;
  return {
    ...suspect,
    input: isGiven ? suspect.input : slow.input,
    proof: slow.proof,
    log: `=== patched, in a fresh process\n${driver.inputs.show(slow.input)} -> ${slow.proof}\n`,
    distance: suspect.steps.length,
  };
}

/** A lead, if the base is slow on this very input too, at the first sign of it. */
async function slowOnBase(probe: ObservedProbe, suspect: Suspect): Promise<Confirmation['older']> {
  const { seen, hit } = await tryFresh(probe, probe.facts.base, suspect, probe.slowMs);
  const cpuMs = seen?.cpuMs ?? 0;
  if (!hit && cpuMs <= probe.slowMs / 4) return undefined;
  return olderBug(probe, suspect.input, hit ?? { ...suspect.hit, proof: `it took ${cpuMs} ms of CPU time` });
}

async function time(
  probe: ObservedProbe,
  tree: Tree,
  found: Suspect,
  known: Proven[],
): Promise<Confirmation> {
  const olderFor = async (suspect: Suspect): Promise<Confirmation['older']> =>
    isTimed(probe) ? undefined : slowOnBase(probe, suspect);
  const older = await olderFor(found);
  if (older) return { older };
  const proven = await proveSlow(probe, tree, found);
  // A right fix may be slow on a grown attack, with time that grows no faster than the input.
  if (!proven) return { isUnconfirmed: !found.isGrown };
  // Timing may have made the input longer, and only that may show that the base is slow too.
  const olderIfLonger = await olderFor(proven);
  if (olderIfLonger) return { older: olderIfLonger };
  return known.some(({ input }) => isSameRun(input, proven.input)) ? {} : { proven };
}

/** Times one hit of each kind. It counts only if its time grows faster than its input, and is no old bug's. */
export function confirmSlowness(probe: ObservedProbe, tree: PatchedTree): Confirm {
  const timingEnds = performance.now() + probe.budget.ms;
  const [timed, old] = [new Set<string>(), new Set<string>()];
  const leadIfOlder = olderSlowness(probe, tree);
  return async (found, known) => {
    const { input, origin, steps } = found;
    const kind = `${shapeOf(input)} ${sizeOf(origin)} ${kindOfRun(input)}`;
    const most = performance.now() < timingEnds && known.length < LEAST_TIMED ? MOST_TIMED : LEAST_TIMED;
    if ((steps.length > 0 && timed.size >= most) || timed.has(kind) || old.has(kind)) return {};
    const older = isTimed(probe) && !isReported(probe, input) ? await leadIfOlder(found) : undefined;
    // An old pattern must not use up the timings.
    (older ? old : timed).add(kind);
    return older ? { older } : time(probe, tree, found, known);
  };
}
