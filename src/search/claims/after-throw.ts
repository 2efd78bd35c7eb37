// A probe that throws returns no state, so its judge cannot tell a refusal from an act and then a refusal.
import type { Evidence } from '../../evidence/evidence.ts';
import type { Tree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { changes, variation } from '../behavior/differences.ts';
import { tell } from '../inputs/json/tell.ts';
import type { ObservedProbe } from '../probe/observed-probe.ts';
import type { Observation } from '../worker/worker.ts';

const MOST_INPUTS = 10;

/** Runs the benign inputs after the attack, three times over and with no `reset` in between. */
async function passesAfter(probe: ObservedProbe, tree: Tree, attack: Json[]): Promise<Observation[][]> {
  const benign = probe.spec.benign.slice(0, MOST_INPUTS);
  const inputs = [...attack, ...benign, ...benign, ...benign];
  const worker = probe.driver.open(tree);
  const options = { timeoutMs: probe.timeoutMs, careful: true };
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
  probe: ObservedProbe,
  patched: Tree,
  attack: Json,
  alone: Observation[][],
): Promise<Observation | undefined> {
  const after = await passesAfter(probe, patched, [attack]);
  // A counter or a clock moves with every call, refused or not.
  const isSame = (a: Observation[] | undefined, b: Observation[] | undefined, index: number): boolean =>
    !a?.[0] || !b?.[0] || changes(a[0], b[0], variation(alone[index]?.slice(1) ?? [])).length === 0;
  const changed = [...after.keys()].filter((index) => !isSame(alone[index], after[index], index));
  if (changed.length === 0) return undefined;
  const onBase = await passesAfter(probe, probe.facts.base, [attack]);
  const aloneOnBase = await passesAfter(probe, probe.facts.base, []);
  const index = changed.find(
    (at) => isSame(onBase[at], after[at], at) && isSame(aloneOnBase[at], alone[at], at),
  );
  return index === undefined ? undefined : after[index]?.[0];
}

/** Looks for what the attacks did before they threw, through the benign inputs that follow them. */
export async function actsBeforeThrow(
  probe: ObservedProbe,
  patched: Tree,
  attacks: Observation[],
): Promise<Partial<Evidence>> {
  const thrown = [...new Set(attacks.filter(({ threw }) => threw).map(({ input }) => input))];
  if (!probe.spec.judge || thrown.length === 0) return {};
  const [{ name }, { show }] = [probe.spec, probe.driver.inputs];
  const alone = probe.spec.benign.length > 0 ? await passesAfter(probe, patched, []) : [];
  for (const attack of alone.length > 0 ? thrown.slice(0, MOST_INPUTS) : []) {
    const trace = await traceOf(probe, patched, attack, alone);
    if (!trace) continue;
    const summary = `The attack ${show(attack)} throws, but may have acted first: after it, ${show(trace.input)} ${tell(trace)}, as on the base. Let \`${name}\` catch the error and return the state.`;
    return { gaps: [{ code: 'check-broken', blame: 'patch', summary, affects: ['closed'] }] };
  }
  return {
    untested: [`Attacks made \`${name}\` throw, so its judge did not see what they had done by then.`],
  };
}
