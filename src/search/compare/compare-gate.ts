import { extname } from 'node:path';
import type { Comparison } from '../../case/case.ts';
import { count, type Evidence, otherCopyGap, tellingLines } from '../../evidence/evidence.ts';
import { type BaseFacts, type Budget, type Gate, uselessGate } from '../../evidence/gate.ts';
import { aCrash } from '../../languages/common/crash.ts';
import type { Gap } from '../../verdict/verdict.ts';
import { describeEnding } from '../../workspace/endings.ts';
import { differs } from '../behavior/neighbors.ts';
import { crashesOnRefusal } from '../crashes/on-base.ts';
import { openDetectors } from '../detectors/open-detectors.ts';
import { crashesOf, type InputRun, logInputRun, runBatch } from '../drivers/batch.ts';
import { fileDriver, observed } from '../drivers/file.ts';
import type { Program } from '../drivers/program.ts';
import type { Bytes } from '../inputs/bytes/bytes.ts';
import { readCaseInputs } from '../inputs/bytes/files.ts';
import { crashAgain, showAgain } from '../replay.ts';
import { assessFiles, fileSides, pairsOf, withoutLeaks } from './assess.ts';

const LEAST_TIMEOUT_MS = 5000;
const SLOWDOWN = 10;
/** The shell could not run the command. */
const SHELL_STATUSES = [126, 127];

type FileObjection = { why: string; run?: InputRun };

/** Why the benign files prove nothing, if the base does not take them. */
function objection(paths: string[], runs: InputRun[]): FileObjection | undefined {
  if (paths.length === 0) return { why: 'has no benign file' };
  for (const [index, path] of paths.entries()) {
    const run = runs[index];
    if (!run) return { why: `ran out of time before ${path}` };
    const [{ ending }, [crash]] = [run, run.crashes];
    if (crash) return { why: `gives ${aCrash(crash)} on the benign file ${path}`, run };
    if (ending.kind !== 'exited' || SHELL_STATUSES.includes(ending.status))
      return { why: `${describeEnding(ending)} on ${path}`, run };
  }
  const hasAccepted = runs.some(({ ending }) => ending.kind === 'exited' && ending.status === 0);
  return hasAccepted ? undefined : { why: 'exits with status 0 on no benign file', run: runs[0] };
}

function objectionEvidence(
  { name, run: command }: Comparison,
  { why, run }: FileObjection,
): Partial<Evidence> {
  const [summary, detail] = [`On the base, \`${name}\` ${why}.`, run && tellingLines(run.output)];
  const gap: Gap = { code: 'check-broken', blame: 'case', summary, affects: ['preserved'], detail };
  return { gaps: [gap], log: run && [logInputRun('base', command, run)] };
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
  comparison: Comparison,
  budget: Budget,
): Promise<Gate> {
  const { name, run: command, benign: names } = comparison;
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
  const fault = objection([...benign.keys()], benignOnBase);
  if (fault) return uselessGate(check, 'of no use', objectionEvidence(comparison, fault));

  // All the files together took this long, so none alone needs as much.
  const timeoutMs = Math.ceil(Math.max(LEAST_TIMEOUT_MS, (performance.now() - started) * SLOWDOWN));
  const { base, reported } = facts;
  const program = { facts, name, command, timeoutMs, base, reported, run: runWithin(timeoutMs) };
  const overwritten = await facts.overwritten();
  const elsewhere = overwritten
    ? pairsOf(inputs, benignOnBase, await program.run(overwritten, inputs, { ignoresLeaks: true }))
    : [];
  if (elsewhere.length > 0 && !elsewhere.some(differs))
    return uselessGate(check, 'of no use', {
      gaps: [otherCopyGap(check, 'gives the same results', ['preserved'])],
    });
  const crashes = [...crashesOf(firstRuns), ...(await crashesOnRefusal(program, inputs[0]))];
  const { driver, prepareDetectors, close } = openDetectors(base, fileDriver(program), {
    options: {},
    attacks: [],
  });
  const detect = await prepareDetectors(inputs.map((input, index) => observed(input, benignOnBase[index])));
  const onBase = { ...program, driver, detect, budget, benign, benignOnBase };
  return {
    check,
    onBase: count(benign.size, 'benign file'),
    crashes,
    assess: (patched) => assessFiles(onBase, patched).finally(close),
    showAgain: (patched, kind, stored) =>
      showAgain(fileSides(onBase, patched), kind, stored, (input) =>
        crashAgain(program, patched, patched, kind, input as Bytes),
      ).finally(close),
  };
}
