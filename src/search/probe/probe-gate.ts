import {
  ALL_QUESTIONS,
  combine,
  count,
  type Evidence,
  endingGap,
  type Side,
  TREE_NAMES,
  tellingLines,
} from '../../evidence/evidence.ts';
import {
  type Assessment,
  type BaseFacts,
  type Budget,
  type Gate,
  type PatchedTree,
  type Tree,
  uselessGate,
} from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Lead, SearchRecord } from '../../verdict/verdict.ts';
import { judgeBenign } from '../behavior/benign.ts';
import { judgeNeighbors } from '../behavior/neighbors.ts';
import { actsBeforeThrow } from '../claims/after-throw.ts';
import { claimsOf } from '../claims/claims.ts';
import { cutShort } from '../claims/cut-short.ts';
import { MOST_OF_A_KIND, settleDerived } from '../derive/settle.ts';
import { finishSearch } from '../explore/finish.ts';
import { startSearch } from '../explore/search.ts';
import { searchingReference } from '../reference.ts';
import { hitAgain, showAgain } from '../replay.ts';
import type { ProbeSpec } from '../sources/source.ts';
import { inputsOf, WorkerFailure } from '../worker/worker.ts';
import { sidesOf, suspectBenign, tryNeighbors } from './behavior.ts';
import { isReported, type ObservedProbe } from './observed-probe.ts';
import { runGivenOnBase } from './on-base.ts';
import { openProbe } from './open-probe.ts';
import { pinFinding } from './pin-finding.ts';
import { probeRechecks } from './probe-rechecks.ts';

function failureGap({ name }: ProbeSpec, side: Side, error: unknown): Evidence {
  if (!(error instanceof WorkerFailure)) throw error;
  const { ending, output } = error.remains;
  const summary = `On the ${TREE_NAMES[side]}, \`${name}\` ${error.message.split('\n')[0]?.replace(/\.$/, '')}.`;
  const gap = {
    ...endingGap('', side, ending, ALL_QUESTIONS),
    summary,
    detail: tellingLines(output) || undefined,
  };
  return combine({ gaps: [gap], log: [`=== ${side}: ${name}\n${output}`] });
}

function tellReach({ givenInputs, inputs, coveredLines, coveredChangedLines }: SearchRecord): string {
  const tried = `${(givenInputs + inputs).toLocaleString('en-US')} inputs`;
  if (coveredLines === null) return tried;
  return `${tried}, which ran ${count(coveredLines, 'line')}, ${coveredChangedLines} of them the patch's`;
}

async function assess(
  probe: ObservedProbe,
  patched: PatchedTree,
  { reference, leads }: { reference?: Tree; leads: Lead[] },
): Promise<Assessment> {
  const sides = sidesOf(probe, patched, reference);
  const search = await startSearch(probe, patched);
  const { evidence: benign, changed } = await judgeBenign(sides, suspectBenign(search));
  const groups = await tryNeighbors(search, sides, inputsOf(changed));
  const { evidence: found, record, marked } = await finishSearch(search);
  const open = found.findings.filter(({ kind }) => kind === 'open-path');
  const acts = combine(open.length > 0 ? {} : await actsBeforeThrow(probe, patched, search.given.attacks));
  const neighbors = await judgeNeighbors(
    sides,
    probe.spec.derived ? groups.slice(0, MOST_OF_A_KIND) : groups,
  );
  const limits = [cutShort(probe, search.tally, found), claimsOf(search, marked)];
  const evidence = combine(neighbors, found, acts, benign, { leads }, ...limits);

  const isStopped =
    found.gaps.length + acts.gaps.length === 0 && !open.some(({ input }) => isReported(probe, input));
  return {
    ...evidence,
    findings: [...found.findings, ...benign.findings, ...neighbors.findings],
    ran: true,
    search: record,
    rechecks: probeRechecks(search, found.findings),
    gates: {
      reproducer: evidence.examined.includes('closed') ? isStopped : undefined,
      regression: evidence.examined.includes('preserved') ? benign.findings.length === 0 : undefined,
    },
    summary: tellReach(record),
  };
}

/** The gate for a probe: its attacks and their variants, its benign inputs and their neighbors. */
export async function observeProbe(facts: BaseFacts, spec: ProbeSpec, budget: Budget): Promise<Gate> {
  const check = { name: spec.name, kind: 'probe', hidden: false } as const;
  const open = openProbe(facts.base, spec);
  const { probe, evidence } = await runGivenOnBase(facts, open, budget)
    .catch((error: unknown) => ({ probe: undefined, evidence: failureGap(spec, 'base', error) }))
    .finally(open.close);
  if (!probe) return uselessGate(check, 'of no use', evidence);

  const failed = (error: unknown): Evidence => failureGap(spec, 'patched', error);
  const ofReference = searchingReference(
    facts,
    (reference) =>
      startSearch(probe, reference)
        .then(finishSearch)
        .then(
          ({ evidence }) => evidence,
          (error: unknown) => void failed(error),
        )
        .finally(probe.close),
    ({ input }) =>
      `: ${probe.driver.inputs.show(input as Json)} shows it. What it does with such inputs is not held against the patch.`,
  );
  const attacks = spec.attacks.length + spec.combinations.length;
  const firing = `${probe.firing.length} of ${count(attacks, spec.combinations.length > 0 ? 'input' : 'attack')} show the flaw`;
  return {
    check,
    onBase: attacks > 0 ? firing : `no attacks, ${count(spec.benign.length, 'benign input')}`,
    async assess(patched) {
      const assessment = await assess(probe, patched, await ofReference(patched))
        .catch(
          (error: unknown): Assessment => ({
            ...failed(error),
            ran: true,
            summary: 'could not be run',
            gates: { reproducer: probe.firing.length > 0 ? false : undefined },
          }),
        )
        .finally(probe.close);
      return settleDerived(probe, { ...assessment, ...combine(evidence, assessment) });
    },
    showAgain: (patched, kind, input) =>
      showAgain(sidesOf(probe, patched), kind, input, () => hitAgain(probe, patched, input), spec.benign)
        .then((shown) => ({ ...shown, log: shown.findings.map(({ proof }) => `${proof}\n`) }), failed)
        .finally(probe.close),
    pin: (patched, kind, input) => pinFinding(probe, patched, kind, input).finally(probe.close),
  };
}
