import { combine, type Evidence, type Proof } from '../../evidence/evidence.ts';
import type { PatchedTree, Tree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { matcher } from '../../languages/files.ts';
import type { Observation } from '../../search/worker/worker.ts';
import { MOST_FINDINGS } from '../flaws/prove.ts';
import { show } from '../inputs/json/json.ts';
import { logObservations, tell } from '../inputs/json/tell.ts';
import { runFresh, type Trial, workerOn } from '../probe/baseline.ts';
import { type Change, confirmChanges, type Sides } from './confirm.ts';
import { changes, differences } from './differences.ts';

export const sidesOf = (trial: Trial, patched: Tree): Sides => ({
  base: () => workerOn(trial, trial.facts.base),
  patched: () => workerOn(trial, patched),
  timeoutMs: trial.timeoutMs,
});

export function changeFinding({ before, after }: Change, summary: string): Proof {
  const { input } = before;
  return {
    kind: 'behavior-change',
    summary,
    input,
    onBase: `it ${tell(before)}`,
    proof: `input: ${show(input)}\nthe base ${tell(before)}\nthe patched tree ${tell(after)}`,
  };
}

/** By its text, or its JSON, or a glob over either. */
export function mayChange({ rig, facts }: Trial, input: Json): boolean {
  const entries = facts.base.workspace.case.mayChange;
  const names = [rig.probe.name, JSON.stringify(input), ...(typeof input === 'string' ? [input] : [])];
  // An input is no path, so a star should match its slashes too.
  const flatten = (text: string): string => text.replaceAll('/', '\u2215');
  const matches = matcher(entries.filter((entry) => entry.includes('*')).map(flatten));
  return names.some((name) => entries.includes(name) || (name !== '' && matches(flatten(name))));
}

/** The case's benign inputs must give what they gave on the base. Returns those that do not, too. */
export async function compareBenign(
  trial: Trial,
  patched: PatchedTree,
  onPatched: Observation[],
  reference: Tree | undefined,
): Promise<{ evidence: Evidence; changed: Json[] }> {
  const { benign } = trial.given;
  const isSuspect = trial.benignOnBase.some(
    (before, index) => differences(before, onPatched[index] as Observation).length > 0,
  );
  const found = isSuspect ? await confirmChanges(benign, sidesOf(trial, patched)) : [];
  const onReference = reference && found.some(Boolean) ? await runFresh(trial, reference, benign) : [];

  const parts = found.flatMap((change, index): Partial<Evidence>[] => {
    if (!change) return [];
    const { before, after, varying } = change;
    const what = `The benign input ${show(before.input)} gives another result than on the base`;
    const theirs = onReference[index];
    const isShared = theirs && changes(theirs, after, varying).length === 0;
    const excuse = mayChange(trial, before.input)
      ? '`mayChange` names it'
      : isShared && 'the reference changes it the same way';
    const log = [logObservations('base, then patched, in fresh processes', [before, after])];
    return excuse
      ? [
          {
            log,
            leads: [{ kind: 'benign-changed', summary: `${what}, but ${excuse}.`, input: before.input }],
          },
        ]
      : [{ log, findings: [changeFinding(change, `${what}.`)] }];
  });
  const evidence = combine(...parts);
  return {
    evidence: { ...evidence, findings: evidence.findings.slice(0, MOST_FINDINGS) },
    changed: benign.filter((_, index) => found[index]),
  };
}
