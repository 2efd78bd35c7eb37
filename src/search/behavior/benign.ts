import { partition } from 'es-toolkit/array';
import { combine, type Evidence } from '../../evidence/evidence.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { runFresh } from '../drivers/driver.ts';
import { inputsOf, type Observation } from '../worker/worker.ts';
import { type BehaviorChange, changeFinding, confirmChanges, type Sides } from './confirm.ts';
import { changes, variation } from './differences.ts';

const MOST_FINDINGS = 20;
/** Of findings and of leads, where each run of an input takes a process. */
const MOST_CONFIRMED = 5;

export interface BenignInput {
  input: Json;
  /** What messages call it. */
  name: string;
  mayChange: boolean;
}

interface ChangedBenign extends BenignInput {
  change: BehaviorChange;
  excuse?: string;
}

/** Cheaper than `confirmChanges`, and no proof. */
async function screenChanges(inputs: Json[], sides: Sides): Promise<(BehaviorChange | undefined)[]> {
  const onBase = await runFresh(sides, sides.base, [...inputs, ...inputs]);
  return (await runFresh(sides, sides.patched, inputs)).map((after, index) => {
    const runs = [onBase[index], onBase[index + inputs.length]] as [Observation, Observation];
    const [before, varying] = [runs[0], variation(runs)];
    return changes(before, after, varying).length > 0 ? { before, after, varying } : undefined;
  });
}

async function confirmFew(screened: ChangedBenign[], sides: Sides): Promise<ChangedBenign[]> {
  // Those that `mayChange` excuses go last, so that they cannot crowd out one that it does not.
  const sorted = screened.toSorted((a, b) => Number(a.mayChange) - Number(b.mayChange));
  const chosen = partition(sorted, ({ excuse }) => !excuse).flatMap((some) => some.slice(0, MOST_CONFIRMED));
  const confirmed = await confirmChanges(inputsOf(chosen), sides);
  return chosen.flatMap((each, index) => (confirmed[index] ? [{ ...each, change: confirmed[index] }] : []));
}

function benignEvidence(sides: Sides, { name, change, excuse }: ChangedBenign): Partial<Evidence> {
  const what = `The benign ${sides.driver.inputs.noun} ${name} gives another result than on the base`;
  const { findings, log } = changeFinding(sides, change, `${what}.`);
  if (!excuse) return { findings, log };
  const summary = `${what}, but ${excuse}.`;
  return { log, leads: [{ kind: 'benign-changed', summary, input: findings?.[0]?.input }] };
}

/**
 * The benign inputs must give what they gave on the base. Returns those that do not, too.
 * @param suspects Those that seemed not to. Where the driver keeps state, all of them, if any did.
 */
export async function judgeBenign<Benign extends BenignInput>(
  sides: Sides,
  suspects: Benign[],
): Promise<{ evidence: Evidence; changed: Benign[] }> {
  const { driver, reference } = sides;
  const inputs = inputsOf(suspects);
  const found = await (driver.keepsState ? confirmChanges : screenChanges)(inputs, sides);
  const onReference = reference && found.some(Boolean) ? await runFresh(sides, reference, inputs) : [];
  const changed = suspects.flatMap((benign, index) => {
    const [change, theirs] = [found[index], onReference[index]];
    if (!change) return [];
    const isShared = theirs && changes(theirs, change.after, change.varying).length === 0;
    const ifShared = isShared ? 'the reference changes it the same way' : undefined;
    return [{ ...benign, change, excuse: benign.mayChange ? '`mayChange` names it' : ifShared }];
  });
  const confirmed = driver.keepsState ? changed : await confirmFew(changed, sides);
  const evidence = combine(...confirmed.map((each) => benignEvidence(sides, each)));
  return { evidence: { ...evidence, findings: evidence.findings.slice(0, MOST_FINDINGS) }, changed };
}
