import { sortBy } from 'es-toolkit/array';
import { combine, count, listSome } from '../../evidence/evidence.ts';
import type { Assessment, Budget, PatchedTree, Tree } from '../../evidence/gate.ts';
import type { Recheck } from '../../evidence/recheck.ts';
import { matcher } from '../../languages/files.ts';
import type { Gap } from '../../verdict/verdict.ts';
import { judgeBenign } from '../behavior/benign.ts';
import type { Pair, Sides } from '../behavior/confirm.ts';
import { resultsApart } from '../behavior/differences.ts';
import { differs, groupNeighbors, judgeNeighbors } from '../behavior/neighbors.ts';
import { outOfTimeGaps, stillMissing } from '../claims/cut-short.ts';
import { startTriage, type Triage } from '../crashes/triage.ts';
import type { Detect } from '../detectors/detector.ts';
import type { InputRun } from '../drivers/batch.ts';
import type { Driver } from '../drivers/driver.ts';
import { observed } from '../drivers/file.ts';
import { crashesApart, type Program, searchRecord } from '../drivers/program.ts';
import type { Bytes } from '../inputs/bytes/bytes.ts';
import { FILE_INPUTS } from '../inputs/bytes/kind.ts';
import { patchBounds } from '../inputs/bytes/patch-bounds.ts';
import type { Neighbor } from '../inputs/input-kind.ts';
import { referenceFor } from '../reference.ts';
import { inputsOf, type Observation } from '../worker/worker.ts';

const MOST_NEIGHBORS = 500;
const INPUT_MS = 20;

/** A command that takes a file, with what it did on the base. */
interface ObservedCommand extends Program {
  readonly budget: Budget;
  /** Each benign file, by its path in the case. */
  readonly benign: ReadonlyMap<string, Bytes>;
  readonly benignOnBase: InputRun[];
  readonly driver: Driver;
  readonly detect: Detect;
}

function mayChange({ facts, name }: Program, path = name): boolean {
  const entries = facts.base.workspace.case.mayChange;
  return entries.includes(name) || matcher(entries.flatMap((entry) => [entry, `**/${entry}`]))(path);
}

export const fileSides = (command: ObservedCommand, patched: Tree, reference?: Tree): Sides => ({
  ...command,
  patched,
  reference,
  searchTimeoutMs: command.timeoutMs,
  mayChange: () => mayChange(command),
});

/** The leak check replaces a run's status, and loses its last output. So a run that leaked is made again without. */
export async function withoutLeaks(
  program: Pick<Program, 'run'>,
  tree: Tree,
  inputs: Bytes[],
  runs: InputRun[],
): Promise<InputRun[]> {
  const leaking = inputs.filter((_, index) => runs[index]?.crashes.some(({ tool }) => tool === 'leak'));
  const again = await program.run(tree, leaking, { unnamed: true, ignoresLeaks: true });
  return runs.map((run, index) => again[leaking.indexOf(inputs[index] as Bytes)] ?? run);
}

export const pairsOf = (inputs: Bytes[], onBase: InputRun[], onPatched: InputRun[]): Pair[] =>
  inputs.slice(0, Math.min(onBase.length, onPatched.length)).map((input, index) => ({
    before: observed(input, onBase[index]),
    after: observed(input, onPatched[index]),
  }));

/** A crash is judged as a crash. A panic is a refusal too, unless it is a finding already. */
const isCrash = (triage: Triage, { after }: Pair): boolean =>
  after.died !== undefined || (after.detail !== undefined && triage.evidence().findings.length > 0);

/** Where the base has a crash, the patch is meant to change the result. */
const isChanged = (triage: Triage, pair: Pair): boolean =>
  differs(pair) && !pair.before.detail && !isCrash(triage, pair);

/** Files that have run on the patched tree, to run on others. */
function filesRechecks(
  program: Program,
  files: Bytes[],
  onPatch: InputRun[],
  isValidUse: boolean,
): Recheck[] {
  const inputs = files.slice(0, onPatch.length);
  const seenIn = (runs: InputRun[]): Observation[] =>
    runs.map((run, index) => observed(inputs[index] as Bytes, run));
  const differences: Recheck['differences'] = async (tree) => {
    const runs = await program.run(tree, inputs, { unnamed: true });
    return [
      ...crashesApart(inputs, onPatch, runs),
      ...resultsApart(FILE_INPUTS, seenIn(onPatch), seenIn(runs)),
    ];
  };
  const check = { name: program.name, kind: 'compare', hidden: false } as const;
  return inputs.length > 0 ? [{ check, isValidUse, costMs: inputs.length * INPUT_MS, differences }] : [];
}

async function compareBenign(command: ObservedCommand, sides: Sides, triage: Triage) {
  const { name, benign, benignOnBase } = command;
  const inputs = [...benign.values()];
  const runs = await command.run(sides.patched, inputs, { unnamed: true });
  await triage.take(inputs, runs);
  const pairs = pairsOf(inputs, benignOnBase, await withoutLeaks(command, sides.patched, inputs, runs));
  const files = [...benign].map(([name, input]) => ({ name, input, mayChange: mayChange(command, name) }));
  const suspects = files.filter((_, index) => pairs[index] && isChanged(triage, pairs[index]));
  const { evidence, changed } = await judgeBenign(sides, suspects);
  const refused = files.filter((_, index) => pairs[index]?.before.threw).map((file) => file.name);
  const line = `The base refuses ${listSome(refused)}, so \`${name}\` compared only the status.`;
  return {
    evidence,
    untested: refused.length > 0 ? [line] : [],
    rechecks: filesRechecks(command, inputs, runs, true),
    /** How many gave no result to compare. */
    lost: inputs.length - pairs.filter((pair) => !isCrash(triage, pair)).length,
    sound: files
      .filter((file) => !file.mayChange && changed.every((other) => other.name !== file.name))
      .map(({ input }) => input),
  };
}

async function compareNeighbors(
  command: ObservedCommand,
  sides: Sides,
  triage: Triage,
  neighbors: Neighbor<Bytes>[],
) {
  const { base, patched } = sides;
  const inputs = inputsOf(neighbors);
  const run = (tree: Tree): Promise<InputRun[]> =>
    command.run(tree, inputs, { unnamed: true, budgetMs: command.budget.ms });
  const deadline = performance.now() + patched.workspace.case.limits.timeoutMs;
  const [onBase, onPatched] = await Promise.all([run(base), run(patched)]);
  const tried = Math.min(onBase.length, onPatched.length);
  const gaps =
    performance.now() >= deadline ? outOfTimeGaps(command.name, tried, inputs.length, ['preserved']) : [];
  await triage.take(inputs, onPatched);
  const differing = pairsOf(
    inputs,
    await withoutLeaks(command, base, inputs, onBase),
    await withoutLeaks(command, patched, inputs, onPatched),
  )
    .map((pair, index) => ({ ...(neighbors[index] as Neighbor<Bytes>), ...pair }))
    .filter((pair) => isChanged(triage, pair));
  // A file is not shrunk, so the shortest stands for its group.
  const plainestFirst = sortBy(differing, [
    (each) => Number(each.neighborhood.isDoubtful ?? false),
    (each) => each.input.length,
  ]);
  return {
    evidence: await judgeNeighbors(sides, await groupNeighbors(sides, plainestFirst)),
    gaps,
    rechecks: filesRechecks(command, inputs, onPatched, false),
    tried,
  };
}

/** Runs the benign files and their neighbors on the patched tree. */
export async function assessFiles(command: ObservedCommand, patched: PatchedTree): Promise<Assessment> {
  const { facts, name, budget } = command;
  const started = performance.now();
  const sides = fileSides(command, patched, await referenceFor(facts, patched));
  const triage = startTriage(command, patched);
  const benign = await compareBenign(command, sides, triage);
  const most = Math.min(MOST_NEIGHBORS, budget.inputs);
  const neighbors = budget.ms > 0 ? FILE_INPUTS.neighbors(benign.sound, patchBounds(patched), most) : [];
  const near = await compareNeighbors(command, sides, triage, neighbors);

  const crashes = triage.evidence();
  const summary = `On the patched tree, \`${name}\` gave no result to compare for ${count(benign.lost, 'benign file')}.`;
  const lost: Gap = { code: 'check-broken', blame: 'patch', summary, affects: ['preserved'] };
  const alone = `\`${name}\` ran the case's own files alone, and none near them.`;
  return {
    ...combine(crashes, benign.evidence, near.evidence, {
      gaps: [...stillMissing(benign.lost > 0 ? [lost] : [], crashes), ...near.gaps],
      examined: benign.lost === 0 ? ['preserved'] : [],
      untested: [...(near.tried === 0 ? [alone] : []), ...benign.untested],
    }),
    ran: true,
    rechecks: [...benign.rechecks, ...near.rechecks],
    gates: { regression: benign.lost === 0 && benign.evidence.findings.length === 0 },
    summary: `${count(command.benign.size, 'benign file')} and ${count(near.tried, 'neighbor')}`,
    search: searchRecord(name, command.benign.size, near.tried, started),
  };
}
