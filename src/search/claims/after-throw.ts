// A probe that throws returns no state, so its judge cannot tell a refusal from a deed and then a refusal.

import type { Evidence } from '../../evidence/evidence.ts';
import type { Tree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Observation } from '../../search/worker/worker.ts';
import { changes, variation } from '../behavior/differences.ts';
import { JUDGE } from '../drivers/json-driver.ts';
import { show } from '../inputs/json/json.ts';
import { tell } from '../inputs/json/tell.ts';
import { type Trial, workerOn } from '../probe/baseline.ts';

const MOST_INPUTS = 10;

/** Runs the benign inputs after the attack, three times over and with no `reset` in between. */
async function passesAfter(trial: Trial, tree: Tree, attack: Json[]): Promise<Observation[][]> {
  const benign = trial.given.benign.slice(0, MOST_INPUTS);
  const inputs = [...attack, ...benign, ...benign, ...benign];
  const worker = workerOn(trial, tree);
  const options = { timeoutMs: trial.timeoutMs, careful: true };
  try {
    const first = await worker.call(inputs.slice(0, 1), options);
    const rest = await worker.call(inputs.slice(1), { ...options, keepsState: true });
    const seen = [...first, ...rest].slice(attack.length);
    return benign.map((_, index) => seen.filter((_, at) => at % benign.length === index));
  } finally {
    await worker.stop();
  }
}

/** A benign input whose answer the attack changes on the patched tree, just as it does on the base. */
async function traceOf(
  trial: Trial,
  patched: Tree,
  attack: Json,
  alone: Observation[][],
): Promise<Observation | undefined> {
  const after = await passesAfter(trial, patched, [attack]);
  // A counter or a clock moves with every call, refused or not.
  const isSame = (a: Observation[] | undefined, b: Observation[] | undefined, index: number): boolean =>
    !a?.[0] || !b?.[0] || changes(a[0], b[0], variation(alone[index]?.slice(1) ?? [])).length === 0;
  const changed = [...after.keys()].filter((index) => !isSame(alone[index], after[index], index));
  if (changed.length === 0) return undefined;
  const onBase = await passesAfter(trial, trial.facts.base, [attack]);
  const aloneOnBase = await passesAfter(trial, trial.facts.base, []);
  const index = changed.find(
    (at) => isSame(onBase[at], after[at], at) && isSame(aloneOnBase[at], alone[at], at),
  );
  return index === undefined ? undefined : after[index]?.[0];
}

/** Looks for what the attacks did before they threw, through the benign inputs that follow them. */
export async function deedsBeforeThrow(
  trial: Trial,
  patched: Tree,
  attacks: Observation[],
): Promise<Partial<Evidence>> {
  const thrown = [...new Set(attacks.filter(({ threw }) => threw).map(({ input }) => input))];
  if (!trial.own.includes(JUDGE) || thrown.length === 0) return {};
  const { name } = trial.rig.probe;
  const alone = trial.given.benign.length > 0 ? await passesAfter(trial, patched, []) : [];
  for (const attack of alone.length > 0 ? thrown.slice(0, MOST_INPUTS) : []) {
    const trace = await traceOf(trial, patched, attack, alone);
    if (!trace) continue;
    const summary = `The attack ${show(attack)} throws, but may have acted first: after it, ${show(trace.input)} ${tell(trace)}, as on the base. Let \`${name}\` catch the error and return the state.`;
    return { gaps: [{ code: 'check-broken', blame: 'patch', summary, affects: ['closed'] }] };
  }
  return {
    untested: [`Attacks made \`${name}\` throw, so its judge did not see what they had done by then.`],
  };
}
