import { join } from 'node:path';
import { combine, count, type Evidence } from '../evidence/evidence.ts';
import type { Gate } from '../evidence/gate.ts';
import type { Json } from '../languages/common/worker/protocol.ts';
import { parseCase } from '../search/load-case.ts';
import { readStoredCase, type StoredRun } from '../store/runs.ts';
import { sourceArchive } from '../store/store.ts';
import { InputError } from '../verdict/input-error.ts';
import type { Finding, Gap } from '../verdict/verdict.ts';
import { withScratch } from '../workspace/cache.ts';
import { checkFolders } from '../workspace/case-files.ts';
import { unpackSource } from '../workspace/source-archive.ts';
import type { Origin } from '../workspace/sources/source.ts';
import { openWorkspace, withOwnLayers } from '../workspace/workspace.ts';
import { type Baseline, observeBase, reinstallOf } from './baseline.ts';
import { budgetOf } from './budget.ts';
import { type Examination, examinationOf, notExamined } from './examination.ts';
import type { VerifyOptions } from './options.ts';
import { createScheduler } from './scheduler.ts';
import { assess, build, isBuilt, isSearch } from './stages.ts';
import { stepsFor } from './steps.ts';

export interface Replayed {
  /** Its place among the run's findings, from 1. */
  number: number;
  finding: Finding;
  showsAgain: boolean;
  /** What stood in the way, if anything did. */
  gaps: Gap[];
  /** The new runs of its check, on the base and on the patched tree. */
  log: string;
}

export interface ReplayOptions extends Pick<VerifyOptions, 'onEvent' | 'signal'> {
  store: string;
  /** One finding, by its number. Otherwise all are replayed. */
  finding?: number;
}

async function storedOrigin({ record }: StoredRun, store: string, scratch: string): Promise<Origin> {
  if (record.source?.kind === 'package') return { kind: 'package', url: record.source.location };
  const path = join(scratch, 'stored-source');
  await unpackSource(sourceArchive(store, record.source?.sha256 ?? ''), path);
  return { kind: 'folder', path };
}

/** A check runs once for all its findings. A search runs each finding's input alone. */
const stepOf = (finding: Finding): string =>
  'input' in finding ? `${finding.check} ${finding.replay.replace(/.* --/, '')}` : finding.check;

function gatesFor(gate: Gate, findings: Finding[]): Gate[] {
  const { showAgain, check } = gate;
  if (!isSearch(gate)) return findings.some((finding) => finding.check === check.name) ? [gate] : [];
  return findings
    .filter((finding) => finding.check === check.name && 'input' in finding)
    .map((finding) => ({
      ...gate,
      check: { ...check, name: stepOf(finding) },
      async assess(patched) {
        if (!showAgain) return gate.assess(patched);
        const evidence = await showAgain(patched, finding.kind, finding.input as Json);
        return { ...evidence, ran: true, summary: count(evidence.findings.length, 'finding') };
      },
    }));
}

/** Builds a stored run's trees again, and takes the patched one through gates made from those of its findings. */
export async function examineAgain(
  run: StoredRun,
  findings: Finding[],
  remake: (baseline: Baseline) => Gate[],
  { store, onEvent, signal }: ReplayOptions,
): Promise<Examination> {
  const { record, verdict, caseFile } = run;
  const [text, diff] = [await readStoredCase(run), await run.readPatch()];
  const stored = parseCase(text, caseFile);
  // The reference only ever turns a finding into a lead, so a finding needs none to show again.
  const theCase = {
    ...stored,
    // An archive is too large to store with each run, so it is looked for where it was.
    image: stored.image && parseCase(text, record.case.file).image,
    reference: undefined,
    known: [],
    protect: [
      ...stored.protect,
      ...checkFolders({ ...stored, file: record.case.file }, record.source?.leftOut ?? []),
    ],
    mayChange: [...stored.mayChange, ...record.options.mayChange],
  };

  return withScratch(async (folders) => {
    const origin = await storedOrigin(run, store, folders.scratch);
    const workspace = await openWorkspace(theCase, origin, store, { ...folders, signal });
    if (workspace.source.sha256 !== record.source?.sha256) {
      throw new InputError(
        `The source is no longer the one that run ${verdict.run} used, so that cannot be replayed.`,
      );
    }
    if (theCase.image && workspace.sandbox.isolation.image !== verdict.disclosure.isolation.image)
      throw new InputError(
        `The image is no longer the one that run ${verdict.run} used, so that cannot be replayed.`,
      );
    const baseOptions = {
      reinstall: reinstallOf(record.options),
      budget: budgetOf({}),
      only: findings.map(({ check }) => check),
      claim: record.options.claim,
    };
    const observed = await observeBase(workspace, baseOptions, stepsFor(onEvent));
    const baseline = { ...observed, gates: remake(observed) };
    const context = {
      step: stepsFor(onEvent, verdict.patch.name),
      scheduler: createScheduler(1),
      options: {},
    };
    return withOwnLayers(workspace, async (own) => {
      const patch = await build(baseline, own, diff, context);
      return examinationOf(patch, isBuilt(patch) ? await assess(baseline.gates, patch, context) : []);
    });
  }).catch(notExamined);
}

/** All of a run's findings, or the one with this number. */
export function chooseFindings(run: StoredRun, only?: number): Pick<Replayed, 'finding' | 'number'>[] {
  const all = run.verdict.findings.map((finding, index) => ({ finding, number: index + 1 }));
  if (only === undefined) return all;
  if (all[only - 1]) return all.slice(only - 1, only);
  throw new InputError(
    `Run ${run.verdict.run} has ${count(all.length, 'finding')}, so there is no finding ${only}.`,
  );
}

/** Runs a stored run's findings again, from its own copies of the case, the source and the patch. */
export async function replay(run: StoredRun, options: ReplayOptions): Promise<Replayed[]> {
  const chosen = chooseFindings(run, options.finding);
  if (chosen.length === 0) return [];
  const findings = chosen.map(({ finding }) => finding);
  const remake = ({ gates }: Baseline): Gate[] => gates.flatMap((gate) => gatesFor(gate, findings));
  const { build, checks } = await examineAgain(run, findings, remake, options);

  return chosen.map(({ finding, number }) => {
    const evidence: Evidence =
      checks.find(({ check }) => [stepOf(finding), finding.check].includes(check.name))?.assessment ??
      combine(build);
    const showsAgain = evidence.findings.some(
      ({ kind, test }) => kind === finding.kind && test === finding.test,
    );
    return { number, finding, showsAgain, gaps: evidence.gaps, log: evidence.log.join('\n') };
  });
}
