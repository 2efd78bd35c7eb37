import { extname } from 'node:path';
import type { Comparison } from '../../case/case.ts';
import { combine, count, listSome, otherCopyGap, tellingLines } from '../../evidence/evidence.ts';
import {
  type Assessment,
  type BaseFacts,
  type Budget,
  type Gate,
  type PatchedTree,
  type Tree,
  uselessGate,
} from '../../evidence/gate.ts';
import { aCrash } from '../../languages/common/crash.ts';
import type { Gap } from '../../verdict/verdict.ts';
import { describeEnding } from '../../workspace/endings.ts';
import { confirmChanges } from '../behavior/confirm.ts';
import { changes } from '../behavior/differences.ts';
import { crashesOnRefusal } from '../crashes/on-base.ts';
import { crashAgain, startTriage } from '../crashes/triage.ts';
import { crashesOf, type InputRun, logInputRun, outOfTimeGap, runBatch } from '../drivers/batch.ts';
import { observed, type Subject, sidesOf, withoutLeaks } from '../drivers/file.ts';
import type { Program } from '../drivers/program.ts';
import { type Bytes, fromJson } from '../inputs/bytes/bytes.ts';
import { readCaseInputs } from '../inputs/bytes/files.ts';
import { patchBounds } from '../inputs/bytes/patch-bounds.ts';
import { validNeighbors } from '../inputs/bytes/valid-neighbors.ts';
import { searchRecord } from '../search-record.ts';
import { filesWitnesses } from './compare-witness.ts';
import { changeFinding, differs, judgeBenign, judgeNeighbors, mayChange, type Pair } from './file-changes.ts';

const MOST_NEIGHBORS = 500;
const LEAST_TIMEOUT_MS = 5000;
const SLOWDOWN = 10;
/** The shell could not run the command. */
const SHELL_STATUSES = [126, 127];

const pairsOf = (inputs: Bytes[], onBase: InputRun[], onPatched: InputRun[]): Pair[] =>
  inputs.slice(0, Math.min(onBase.length, onPatched.length)).map((input, index) => ({
    before: observed(input, onBase[index]),
    after: observed(input, onPatched[index]),
  }));

async function assess(
  subject: Subject,
  onBase: InputRun[],
  budget: Budget,
  patched: PatchedTree,
): Promise<Assessment> {
  const { facts, name, benign } = subject;
  const started = performance.now();
  const built = await facts.reference();
  // It cannot vouch for itself.
  const reference = built?.sha256 === patched.sha256 ? undefined : built;
  const [paths, inputs] = [[...benign.keys()], [...benign.values()]];
  const triage = startTriage(subject, patched);

  const runs = await subject.run(patched, inputs, { unnamed: true });
  await triage.take(inputs, runs);
  const pairs = pairsOf(inputs, onBase, await withoutLeaks(subject, patched, inputs, runs));
  // A panic is a refusal too, unless it is a finding already.
  const isJudged = ({ after }: Pair): boolean =>
    after.detail !== undefined && triage.evidence().findings.length > 0;
  const isChanged = (pair?: Pair): pair is Pair => pair !== undefined && differs(pair) && !isJudged(pair);
  const lost = inputs.length - pairs.filter((pair) => !pair.after.died && !isJudged(pair)).length;
  const suspects = paths.filter((_, index) => isChanged(pairs[index]));
  const { evidence: ofBenign, changed } = await judgeBenign(subject, patched, suspects, reference);

  const sound = inputs.filter(
    (_, index) => !changed.includes(paths[index] as string) && !mayChange(subject, paths[index]),
  );
  const neighbors =
    budget.ms > 0
      ? validNeighbors(sound, patchBounds(patched).bounds, Math.min(MOST_NEIGHBORS, budget.inputs))
      : [];
  const near = neighbors.map(({ input }) => input);
  const runNear = (tree: Tree): Promise<InputRun[]> =>
    subject.run(tree, near, { unnamed: true, budgetMs: budget.ms });
  const deadline = performance.now() + patched.workspace.case.limits.timeoutMs;
  const [nearOnBase, nearOnPatched] = await Promise.all([runNear(subject.base), runNear(patched)]);
  const tried = Math.min(nearOnBase.length, nearOnPatched.length);
  const isCutShort = tried < near.length && performance.now() >= deadline;
  await triage.take(near, nearOnPatched);
  const nearPairs = pairsOf(
    near,
    await withoutLeaks(subject, subject.base, near, nearOnBase),
    await withoutLeaks(subject, patched, near, nearOnPatched),
  );
  const differing = neighbors.flatMap((neighbor, index) =>
    isChanged(nearPairs[index]) ? [{ ...neighbor, ...nearPairs[index] }] : [],
  );
  const ofNeighbors = await judgeNeighbors(subject, patched, differing, reference);

  const refused = paths.filter((_, index) => pairs[index]?.before.threw);
  const crashes = triage.evidence();
  const summary = `On the patched tree, \`${name}\` gave no result to compare for ${count(lost, 'benign file')}.`;
  const gaps: Gap[] =
    lost > 0 && crashes.findings.length === 0
      ? [{ code: 'check-broken', blame: 'patch', summary, affects: ['preserved'] }]
      : [];
  if (isCutShort) gaps.push(outOfTimeGap(name, tried, near.length, ['preserved']));
  return {
    ...combine(crashes, ofBenign, ofNeighbors, {
      gaps,
      examined: lost === 0 ? ['preserved'] : [],
      untested: [
        nearPairs.length === 0 && `\`${name}\` ran the case's own files alone, and none near them.`,
        refused.length > 0 &&
          `The base refuses ${listSome(refused)}, so \`${name}\` compared only the status.`,
      ].filter((line) => typeof line === 'string'),
    }),
    ran: true,
    witnesses: [
      ...filesWitnesses(subject, inputs, runs, true),
      ...filesWitnesses(subject, near, nearOnPatched, false),
    ],
    gates: { regression: lost === 0 && ofBenign.findings.length === 0 },
    summary: `${count(inputs.length, 'benign file')} and ${count(nearPairs.length, 'neighbor')}`,
    search: searchRecord(name, inputs.length, nearPairs.length, started),
  };
}

/** Why the benign files prove nothing, if the base does not take them. */
function objection(paths: string[], runs: InputRun[]): { why: string; run?: InputRun } | undefined {
  if (paths.length === 0) return { why: 'has no benign file' };
  for (const [index, path] of paths.entries()) {
    const run = runs[index];
    if (!run) return { why: `ran out of time before ${path}` };
    const {
      ending,
      crashes: [crash],
    } = run;
    if (crash) return { why: `gives ${aCrash(crash)} on the benign file ${path}`, run };
    if (ending.kind !== 'exited' || SHELL_STATUSES.includes(ending.status))
      return { why: `${describeEnding(ending)} on ${path}`, run };
  }
  const hasAccepted = runs.some(({ ending }) => ending.kind === 'exited' && ending.status === 0);
  return hasAccepted ? undefined : { why: 'exits with status 0 on no benign file', run: runs[0] };
}

/** A program may choose its parser by the file's name. A neighbor has the extension of the first file. */
function extensionsOf(benign: Map<string, Bytes>): (input: Bytes) => string {
  const pairs = [...benign].map(
    ([path, bytes]) => [bytes, /^\.\w+$/.exec(extname(path))?.[0] ?? ''] as const,
  );
  const known = new Map(pairs.toReversed());
  return (input) => known.get(input) ?? pairs[0]?.[1] ?? '';
}

/** The gate for a command that takes a file: valid files, and their neighbors, on both trees. */
export async function observeComparison(
  facts: BaseFacts,
  { name, run: command, benign: names }: Comparison,
  budget: Budget,
): Promise<Gate> {
  const check = { name, kind: 'compare', hidden: false } as const;
  const { workspace } = facts.base;
  const benign = await readCaseInputs(workspace, names);
  const paths = [...benign.keys()];
  const inputs = [...benign.values()];
  const extensionOf = extensionsOf(benign);
  const runWithin =
    (timeoutMs: number): Program['run'] =>
    (tree, files, options) =>
      runBatch(tree, { command, extensionOf, timeoutMs, ...options }, files);
  const patient = { run: runWithin(workspace.case.limits.timeoutMs) };
  const started = performance.now();
  const firstRuns = await patient.run(facts.base, inputs);
  const onBase = await withoutLeaks(patient, facts.base, inputs, firstRuns);
  const { why, run } = objection(paths, onBase) ?? {};
  if (why) {
    const gap: Gap = {
      code: 'check-broken',
      blame: 'case',
      summary: `On the base, \`${name}\` ${why}.`,
      affects: ['preserved'],
      detail: run && tellingLines(run.output),
    };
    return uselessGate(
      check,
      'of no use',
      combine({ gaps: [gap], log: run ? [logInputRun('base', command, run)] : [] }),
    );
  }

  // All the files together took this long, so none alone needs as much.
  const timeoutMs = Math.ceil(Math.max(LEAST_TIMEOUT_MS, (performance.now() - started) * SLOWDOWN));
  const subject: Subject = {
    facts,
    name,
    command,
    timeoutMs,
    benign,
    base: facts.base,
    reported: facts.reported,
    run: runWithin(timeoutMs),
  };
  const spoiled = await facts.spoiled();
  const elsewhere = spoiled
    ? pairsOf(inputs, onBase, await subject.run(spoiled, inputs, { ignoresLeaks: true }))
    : [];
  if (elsewhere.length > 0 && elsewhere.every(({ before, after }) => changes(before, after, []).length === 0))
    return uselessGate(
      check,
      'of no use',
      combine({ gaps: [otherCopyGap(check, 'gives the same results', ['preserved'])] }),
    );
  return {
    check,
    onBase: count(benign.size, 'benign file'),
    crashes: [...crashesOf(firstRuns), ...(await crashesOnRefusal(subject, inputs[0]))],
    assess: (patched) => assess(subject, onBase, budget, patched),
    async showAgain(patched, kind, input) {
      if (kind !== 'behavior-change') return crashAgain(subject, patched, patched, kind, fromJson(input));
      const [change] = await confirmChanges([fromJson(input)], sidesOf(subject, patched));
      return combine(change ? changeFinding(change, 'The file gives another result than on the base.') : {});
    },
  };
}
