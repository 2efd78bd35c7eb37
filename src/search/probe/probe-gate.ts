import { once } from 'es-toolkit/function';
import type { Probe } from '../../case/case.ts';
import {
  ALL_QUESTIONS,
  combine,
  count,
  type Evidence,
  endingGap,
  tellingLines,
} from '../../evidence/evidence.ts';
import {
  type Assessment,
  type BaseFacts,
  type Budget,
  type Gate,
  type PatchedTree,
  uselessGate,
} from '../../evidence/gate.ts';
import { WorkerFailure } from '../../search/worker/worker.ts';
import { compareBenign } from '../behavior/benign.ts';
import { compareNeighbors } from '../behavior/neighbors.ts';
import { deedsBeforeThrow } from '../claims/after-throw.ts';
import { claimsOf } from '../claims/claims.ts';
import { cutShort } from '../claims/cut-short.ts';
import { openRig, type Rig } from '../drivers/json-driver.ts';
import { startHunt } from '../explore/search.ts';
import { show } from '../inputs/json/json.ts';
import { readInputs } from '../sources/from-case.ts';
import { isReported, type Trial } from './baseline.ts';
import { meetProbe } from './on-base.ts';
import { pinFinding } from './pin-finding.ts';
import { probeWitnesses } from './probe-witnesses.ts';
import { showAgain } from './show-again.ts';

function failureGap(probe: Probe, side: 'base' | 'patched', error: unknown): Evidence {
  if (!(error instanceof WorkerFailure)) throw error;
  const { ending, output } = error.remains;
  const summary = `On the ${side === 'base' ? 'base' : 'patched tree'}, \`${probe.name}\` ${error.message.split('\n')[0]?.replace(/\.$/, '')}.`;
  const gap = {
    ...endingGap('', side, ending, ALL_QUESTIONS),
    summary,
    detail: tellingLines(output) || undefined,
  };
  return combine({ gaps: [gap], log: [`=== ${side}: ${probe.name}\n${output}`] });
}

/** The reference is a claim, and is searched like any patch. */
async function searchReference(trial: Trial, reference: PatchedTree): Promise<Evidence> {
  const { evidence } = await startHunt(trial, reference)
    .then((hunt) => hunt.finish())
    .finally(trial.rig.rest);
  return combine({
    leads: evidence.findings.slice(0, 3).map(({ input }) => ({
      kind: 'reference-flaw',
      summary: `The reference has a flaw of its own: ${show(input)} shows it. What it does with such inputs is not held against the patch.`,
      input,
    })),
  });
}

async function assess(
  trial: Trial,
  patched: PatchedTree,
  ofReference: () => Promise<Evidence | undefined>,
): Promise<Assessment> {
  const built = await trial.facts.reference();
  // It cannot vouch for itself, and one that the probe cannot call vouches for nothing.
  const referenceEvidence = built?.sha256 === patched.sha256 ? undefined : await ofReference();
  const reference = referenceEvidence && built;

  const hunt = await startHunt(trial, patched);
  const benign = await compareBenign(trial, patched, hunt.benign, reference);
  const confirmNeighbors = await compareNeighbors(trial, patched, hunt, benign.changed, reference);
  const { evidence: found, record, searched, tally } = await hunt.finish();
  const isOpen = found.findings.some(({ kind }) => kind === 'open-path');
  const deeds = combine(isOpen ? {} : await deedsBeforeThrow(trial, patched, hunt.attacks));
  const neighbors = await confirmNeighbors();
  const evidence = combine(
    neighbors,
    found,
    deeds,
    benign.evidence,
    referenceEvidence ?? {},
    cutShort(trial, tally, found),
    claimsOf(trial, searched),
  );
  const { examined } = evidence;

  const isStopped =
    found.gaps.length + deeds.gaps.length === 0 &&
    !found.findings.some(({ kind, input }) => kind === 'open-path' && isReported(trial, input));
  const reach =
    record.coveredLines === null
      ? ''
      : `, which ran ${count(record.coveredLines, 'line')}, ${record.coveredChangedLines} of them the patch's`;
  return {
    ...evidence,
    findings: [...found.findings, ...benign.evidence.findings, ...neighbors.findings],
    ran: true,
    search: record,
    witnesses: probeWitnesses(trial, patched, hunt, found.findings),
    gates: {
      reproducer: examined.includes('closed') ? isStopped : undefined,
      regression: examined.includes('preserved') ? benign.evidence.findings.length === 0 : undefined,
    },
    summary: `${(record.givenInputs + record.inputs).toLocaleString('en-US')} inputs${reach}`,
  };
}

/** The gate for a probe: its attacks and their variants, its benign inputs and their neighbors. */
export async function observeProbe(facts: BaseFacts, probe: Probe, budget: Budget): Promise<Gate> {
  const { workspace, layer } = facts.base;
  const check = { name: probe.name, kind: 'probe', hidden: false } as const;
  const given = await readInputs(workspace.case, probe);
  const rig: Rig = await openRig(workspace, probe, layer);
  const { trial, evidence } = await meetProbe(facts, rig, given, budget)
    .catch((error: unknown) => ({ trial: undefined, evidence: failureGap(probe, 'base', error) }))
    .finally(rig.rest);
  if (!trial) return uselessGate(check, 'of no use', evidence);

  const ofReference = once(async () => {
    const reference = await facts.reference();
    return (
      reference &&
      searchReference(trial, reference).catch((error: unknown) => void failureGap(probe, 'patched', error))
    );
  });
  const attacks = given.attacks.length + given.combinations.length;
  const firing = `${trial.firing.length} of ${count(attacks, given.combinations.length > 0 ? 'input' : 'attack')} show the flaw`;
  return {
    check,
    onBase: attacks > 0 ? firing : `no attacks, ${count(given.benign.length, 'benign input')}`,
    async assess(patched) {
      const assessment = await assess(trial, patched, ofReference)
        .catch(
          (error: unknown): Assessment => ({
            ...failureGap(probe, 'patched', error),
            ran: true,
            summary: 'could not be run',
            gates: { reproducer: trial.firing.length > 0 ? false : undefined },
          }),
        )
        .finally(rig.rest);
      return { ...assessment, ...combine(evidence, assessment) };
    },
    showAgain: (patched, kind, input) =>
      showAgain(trial, patched, kind, input)
        .catch((error: unknown) => failureGap(probe, 'patched', error))
        .finally(rig.rest),
    pin: (patched, kind, input) => pinFinding(trial, patched, kind, input).finally(rig.rest),
  };
}
