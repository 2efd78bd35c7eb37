import { extname } from 'node:path';
import type { Comparison } from '../../case/case.ts';
import { combine, count, otherCopyGap, tellingLines } from '../../evidence/evidence.ts';
import type { BaseFacts, Budget, Gate } from '../../evidence/gate.ts';
import { uselessGate } from '../../evidence/gate.ts';
import { aCrash } from '../../languages/common/crash.ts';
import type { Gap } from '../../verdict/verdict.ts';
import { describeEnding } from '../../workspace/endings.ts';
import { changeAgain } from '../behavior/confirm.ts';
import { differs } from '../behavior/neighbors.ts';
import { crashesOnRefusal } from '../crashes/on-base.ts';
import { crashAgain } from '../crashes/triage.ts';
import type { InputRun } from '../drivers/batch.ts';
import { crashesOf, logInputRun, runBatch } from '../drivers/batch.ts';
import type { Program } from '../drivers/program.ts';
import type { Bytes } from '../inputs/bytes/bytes.ts';
import { fromJson } from '../inputs/bytes/bytes.ts';
import { readCaseInputs } from '../inputs/bytes/files.ts';
import { assessFiles, fileSides, pairsOf, withoutLeaks } from './assess.ts';

const LEAST_TIMEOUT_MS = 5000;
const SLOWDOWN = 10;
/** The shell could not run the command. */
const SHELL_STATUSES = [126, 127];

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
  const inputs = [...benign.values()];
  const extensionOf = extensionsOf(benign);
  const runWithin =
    (timeoutMs: number): Program['run'] =>
    (tree, files, options) =>
      runBatch(tree, { command, extensionOf, timeoutMs, ...options }, files);
  const patient = { run: runWithin(workspace.case.limits.timeoutMs) };
  const started = performance.now();
  const firstRuns = await patient.run(facts.base, inputs);
  const benignOnBase = await withoutLeaks(patient, facts.base, inputs, firstRuns);
  const useless = (gap: Gap, log: string[] = []): Gate =>
    uselessGate(check, 'of no use', combine({ gaps: [gap], log }));
  const { why, run } = objection([...benign.keys()], benignOnBase) ?? {};
  if (why) {
    const [summary, detail] = [`On the base, \`${name}\` ${why}.`, run && tellingLines(run.output)];
    const gap: Gap = { code: 'check-broken', blame: 'case', summary, affects: ['preserved'], detail };
    return useless(gap, run && [logInputRun('base', command, run)]);
  }

  // All the files together took this long, so none alone needs as much.
  const timeoutMs = Math.ceil(Math.max(LEAST_TIMEOUT_MS, (performance.now() - started) * SLOWDOWN));
  const { base, reported } = facts;
  const program = { facts, name, command, timeoutMs, base, reported, run: runWithin(timeoutMs) };
  const overwritten = await facts.overwritten();
  const elsewhere = overwritten
    ? pairsOf(inputs, benignOnBase, await program.run(overwritten, inputs, { ignoresLeaks: true }))
    : [];
  if (elsewhere.length > 0 && !elsewhere.some(differs))
    return useless(otherCopyGap(check, 'gives the same results', ['preserved']));
  return {
    check,
    onBase: count(benign.size, 'benign file'),
    crashes: [...crashesOf(firstRuns), ...(await crashesOnRefusal(program, inputs[0]))],
    assess: (patched) => assessFiles({ ...program, budget, benign, benignOnBase }, patched),
    showAgain: (patched, kind, input) =>
      kind === 'behavior-change'
        ? changeAgain(fileSides(program, patched), input)
        : crashAgain(program, patched, patched, kind, fromJson(input)),
  };
}
