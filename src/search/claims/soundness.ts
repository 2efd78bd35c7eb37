import type { Json } from '../../languages/common/worker/protocol.ts';
import { changes, variation } from '../behavior/differences.ts';
import { runFresh } from '../drivers/driver.ts';
import type { ObservedProbe } from '../probe/observed-probe.ts';
import { inputsOf, type Observation, type Worker, WorkerFailure } from '../worker/worker.ts';

// Two ways in which a probe that shows the flaw on the base would still say nothing of a patch.

const SAMPLE = 10;
const MOST_COMBINATIONS = 100;
const TRIES_AFTER_OTHERS = 10;

async function silentAmong(probe: ObservedProbe, seen: Observation[]): Promise<Json[]> {
  const hits = await probe.detect(seen);
  const fired = seen.filter((_, index) => hits[index]?.some((hit) => probe.own.includes(hit.detector)));
  return [...new Set(inputsOf(seen))].filter((input) => !fired.some((each) => each.input === input));
}

/** Whether an attack needs state that other inputs use up. A bypass that came after those would not show. */
export async function isUsedUp(probe: ObservedProbe, worker: Worker): Promise<boolean> {
  const { spec, firing } = probe;
  const harmless = spec.combinations.filter((each) => !firing.includes(each));
  const others = [...spec.benign.slice(0, SAMPLE), ...harmless.slice(0, MOST_COMBINATIONS)];
  const silentAfterOthers = async (attacks: Json[]): Promise<Json[]> => {
    const seen = await worker.call([...others, ...attacks], { timeoutMs: probe.timeoutMs, careful: true });
    return silentAmong(probe, seen.slice(others.length));
  };
  const silent = await silentAfterOthers(firing.slice(0, SAMPLE));
  if (silent.length === 0) return false;
  // An attack may only have used up its own state, which a bypass would do as a hit. Or it works only at times.
  await worker.stop();
  return (
    (await silentAfterOthers(Array.from({ length: TRIES_AFTER_OTHERS }, () => silent).flat())).length > 0
  );
}

/** Whether the probe answers as on the base though the tree's code is overwritten. */
export async function runsOtherCopy(probe: ObservedProbe, again: Observation[]): Promise<boolean> {
  const overwritten = await probe.facts.overwritten();
  if (!overwritten) return false;
  const run = (inputs: Json[]): Promise<Observation[]> => runFresh(probe, overwritten, inputs);
  try {
    const benign = await run(inputsOf(again));
    const isChanged = benign.some((seen, index) => {
      const onBase = [probe.benignOnBase[index], again[index]] as [Observation, Observation];
      return changes(onBase[0], seen, variation(onBase)).length > 0;
    });
    if (isChanged) return false;
    if (probe.firing.length === 0) return benign.some(({ threw }) => !threw);
    return (await silentAmong(probe, await run(probe.firing.slice(0, 1)))).length === 0;
  } catch (error) {
    if (error instanceof WorkerFailure) return false;
    throw error;
  }
}
