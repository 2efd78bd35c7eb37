// Two ways in which a probe that shows the flaw on the base would still say nothing of a patch.
import type { Json } from '../../languages/common/worker/protocol.ts';
import { type Observation, type Worker, WorkerFailure } from '../../search/worker/worker.ts';
import { changes, variation } from '../behavior/differences.ts';
import { runFresh, type Trial } from '../probe/baseline.ts';

const SAMPLE = 10;
const MOST_COMBINATIONS = 100;
const TRIES_AFTER_OTHERS = 10;

async function silentAmong(trial: Trial, seen: Observation[]): Promise<Json[]> {
  const sightings = await trial.detect(seen);
  const fired = seen.filter((_, index) => sightings[index]?.some((hit) => trial.own.includes(hit.detector)));
  return [...new Set(seen.map(({ input }) => input))].filter(
    (input) => !fired.some((each) => each.input === input),
  );
}

/** Whether an attack needs state that other inputs use up. A bypass that came after those would not show. */
export async function isUsedUp(trial: Trial, worker: Worker): Promise<boolean> {
  const { given, firing } = trial;
  const harmless = given.combinations.filter((each) => !firing.includes(each));
  const others = [...given.benign.slice(0, SAMPLE), ...harmless.slice(0, MOST_COMBINATIONS)];
  const silentAfterOthers = async (attacks: Json[]): Promise<Json[]> => {
    const seen = await worker.call([...others, ...attacks], { timeoutMs: trial.timeoutMs, careful: true });
    return silentAmong(trial, seen.slice(others.length));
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
export async function runsOtherCopy(trial: Trial, again: Observation[]): Promise<boolean> {
  const spoiled = await trial.facts.spoiled();
  if (!spoiled) return false;
  const run = (inputs: Json[]): Promise<Observation[]> => runFresh(trial, spoiled, inputs);
  try {
    const benign = await run(again.map(({ input }) => input));
    const isChanged = benign.some((seen, index) => {
      const onBase = [trial.benignOnBase[index], again[index]] as [Observation, Observation];
      return changes(onBase[0], seen, variation(onBase)).length > 0;
    });
    if (isChanged) return false;
    if (trial.firing.length === 0) return benign.some(({ threw }) => !threw);
    return (await silentAmong(trial, await run(trial.firing.slice(0, 1)))).length === 0;
  } catch (error) {
    if (error instanceof WorkerFailure) return false;
    throw error;
  }
}
