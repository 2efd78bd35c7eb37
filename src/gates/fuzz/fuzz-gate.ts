import { once } from 'es-toolkit/function';
import type { Fuzz } from '../../case/case.ts';
import { combine, count, type Evidence, otherCopyGap } from '../../evidence/evidence.ts';
import {
  type Assessment,
  type BaseFacts,
  type Budget,
  type Gate,
  type PatchedTree,
  type Tree,
  uselessGate,
} from '../../evidence/gate.ts';
import { UNBUILT, type Witness } from '../../evidence/witness.ts';
import { type Crash, describeCrash } from '../../languages/common/crash.ts';
import { identity } from '../../languages/crash-identity.ts';
import { isFatal } from '../../languages/crash-kinds.ts';
import { crashesApart } from '../../search/crashes/crashes-apart.ts';
import { crashAgain, startTriage, type Triage } from '../../search/crashes/triage.ts';
import { crashesOf, type InputRun, outOfTimeGap } from '../../search/drivers/batch.ts';
import { boundWords, neighborsAtBounds } from '../../search/inputs/bytes/at-bounds.ts';
import { type Bytes, fromJson, LARGEST_INPUT } from '../../search/inputs/bytes/bytes.ts';
import { patchBounds } from '../../search/inputs/bytes/patch-bounds.ts';
import { withReference } from '../../search/reference.ts';
import { searchRecord } from '../../search/search-record.ts';
import { type Corpus, corpusFile, growCorpus } from '../../store/corpus.ts';
import type { Gap } from '../../verdict/verdict.ts';
import type { Growth } from '../flaws/grow/growths.ts';
import { blindnessGap } from '../sanitizers.ts';
import { type Plan, runCampaign } from './campaign.ts';
import { planSeedGrowth, tryGrownSeeds } from './grown-seeds.ts';
import { isBroken, meetSeeds, readGivenCorpus, type Seeds } from './seeds.ts';
import { AFFECTS, failureGap, leftUntested, stoppedGaps, unclearGap } from './shortfalls.ts';
import { buildTarget, meetTarget, seesMemoryErrors, type Target, type TargetBuild } from './target.ts';

/** Each runs in a process of its own, so that no crash among them hides another. */
const MOST_NEIGHBORS = 150;
const MOST_GROWN_SEEDS = 4;
const BUILD_MS = 2000;
const EXPLORING_MS = 5000;
const EXPLORING_INPUTS = 5000;

interface Trial extends Readonly<Seeds> {
  readonly target: Target;
  readonly budget: Budget;
  readonly given: Corpus;
  readonly growths: Growth[];
  readonly corpusFile: string;
  readonly seesMemory: boolean;
  build(tree: Tree): Promise<TargetBuild>;
}

/** The seeds and the inputs at the patch's bounds, with no fuzzing. */
function seedsWitness({ target, build }: Trial, inputs: Bytes[], onPatch: InputRun[]): Witness {
  return {
    check: { name: target.name, kind: 'fuzz', hidden: false },
    isValidUse: false,
    costMs: BUILD_MS,
    async differences(other) {
      const { tree } = await build(other);
      return tree
        ? crashesApart(inputs, onPatch, await target.run(tree, inputs, { unnamed: true }))
        : [UNBUILT];
    },
  };
}

const judgeStops =
  (target: Target, tree: Tree, triage: Triage): Plan['onCrash'] =>
  async (input, timeoutMs) => {
    const runs = await target.run(tree, [input], { unnamed: true, timeoutMs });
    const crashes = crashesOf(runs);
    if (crashes.length === 0) triage.doubt(input);
    const isNew = await triage.take([input], runs);
    return {
      crash: crashes.find(isFatal) ?? crashes[0],
      isNew,
      hasFound: triage.evidence().findings.length > 0,
    };
  };

/** Fuzzes the base. Where the patch's search is bounded by count, and so must repeat, this one is too. */
async function exploreBase(target: Target, { seeds, reproducers }: Seeds, { ms }: Budget): Promise<Crash[]> {
  const found = new Map<string, Bytes>();
  await runCampaign(target, target.base, {
    corpus: seeds.filter((seed) => !reproducers.includes(seed)),
    words: [],
    budget: {
      seed: 1,
      ...(ms === Infinity ? { ms, inputs: EXPLORING_INPUTS } : { ms: EXPLORING_MS, inputs: Infinity }),
    },
    async onCrash(input, timeoutMs) {
      const crashes = crashesOf(await target.run(target.base, [input], { unnamed: true, timeoutMs }));
      found.set(crashes.map(identity).join(), input);
      // The reported flaw stops it again and again, and it is owed no more than its time.
      return { crash: crashes[0], isNew: false, hasFound: true };
    },
  });
  return crashesOf(await target.run(target.base, [...found.values()]));
}

async function runsOtherCopy({ target, seeds, build }: Trial): Promise<boolean> {
  const spoiled = await target.facts.spoiled();
  const tree = spoiled && (await build(spoiled)).tree;
  if (!tree) return false;
  const inputs = seeds.length > 0 ? seeds : [''];
  const [onBase, runs] = [await target.run(target.base, inputs), await target.run(tree, inputs)];
  return !runs.some(isBroken) && crashesApart(inputs, onBase, runs).length === 0;
}

async function search(trial: Trial, patched: PatchedTree, tree: Tree): Promise<Assessment> {
  const { target, budget, seeds, reproducers, given } = trial;
  const started = performance.now();
  const { bounds, words } = patchBounds(patched);
  const room =
    target.isOpaque || budget.ms === 0 ? 0 : Math.min(MOST_NEIGHBORS, Math.floor(budget.inputs / 3));
  // A valid seed that grows to the bound may get there through another caller.
  const others = seeds.filter((seed) => !reproducers.includes(seed)).slice(0, MOST_GROWN_SEEDS);
  const neighbors = [reproducers, others].flatMap((origins) => neighborsAtBounds(origins, bounds, room));

  const triage = startTriage(target, patched, tree);
  const first = [...new Set([...reproducers, ...seeds, ...given.crashes, ...neighbors])];
  const runs = await target.run(tree, first, { unnamed: true });
  await triage.take(first, runs);
  const sizesLeft = await tryGrownSeeds(target, tree, trial.growths, triage);
  const campaign = await runCampaign(target, tree, {
    corpus: [
      ...first.filter((_, index) => runs[index]?.crashes.every(({ tool }) => tool === 'undefined')),
      ...given.inputs,
    ],
    words: [...words.map((word) => Buffer.from(word).toString('latin1')), ...boundWords(bounds)],
    budget: { ...budget, inputs: budget.inputs - neighbors.length },
    onCrash: judgeStops(target, tree, triage),
  });
  await triage.take(campaign.repeats, await target.run(tree, campaign.repeats, { unnamed: true }));

  const found = triage.evidence();
  const crashes = found.findings
    .map(({ input }) => fromJson(input))
    .filter(({ length }) => length <= LARGEST_INPUT);
  await growCorpus(trial.corpusFile, { inputs: campaign.corpus, crashes });
  const failure = runs.slice(0, seeds.length).find(isBroken) ?? campaign.failure;
  const inputs = Math.max(0, runs.length - seeds.length) + campaign.inputs;
  // Seeds run unnamed, so they are told apart by their types.
  const isStopped = reproducers.every((_, index) =>
    runs[index]?.crashes.every(
      (crash) => !isFatal(crash) && target.reported.every(({ type }) => type !== crash.type),
    ),
  );
  const cutShort: Gap[] = [
    ...(runs.length < first.length ? [outOfTimeGap(target.name, runs.length, first.length, AFFECTS)] : []),
    ...stoppedGaps(target, campaign),
  ];
  const hasSeen = {
    closed: reproducers.length > 0,
    preserved: false,
    noNewFlaw: inputs > 0 && trial.seesMemory,
  };
  return {
    ...combine(found, {
      log: campaign.log,
      gaps: [
        ...(failure ? [failureGap(target, 'patched', failure)] : []),
        ...(found.findings.length === 0 ? cutShort : []),
        ...blindnessGap(target.name, target.base, tree, patched),
      ],
      examined: AFFECTS.filter((question) => hasSeen[question]),
      untested: [...leftUntested(target, trial, campaign), ...sizesLeft],
    }),
    ran: true,
    witnesses: runs.length > 0 ? [seedsWitness(trial, first, runs)] : [],
    gates: { reproducer: reproducers.length > 0 ? isStopped && !failure : undefined },
    summary: `${(seeds.length + inputs).toLocaleString('en-US')} inputs`,
    search: searchRecord(target.name, seeds.length, inputs, started),
  };
}

/** The gate for a fuzz target. */
export async function observeFuzz(facts: BaseFacts, fuzz: Fuzz, budget: Budget): Promise<Gate> {
  const check = { name: fuzz.name, kind: 'fuzz', hidden: false } as const;
  const ofBase = await buildTarget(facts, fuzz, facts.base);
  if (!ofBase.tree) return uselessGate(check, 'does not build', ofBase.evidence);
  const plain = await meetTarget(facts, fuzz, ofBase.tree);
  const met = await meetSeeds(plain, fuzz);
  if ('unclear' in met)
    return uselessGate(
      check,
      'of no use',
      combine(ofBase.evidence, { gaps: [unclearGap(plain, met.unclear)] }),
    );
  if ('broken' in met) {
    const gaps = [failureGap(plain, 'base', met.broken)];
    return uselessGate(check, 'does not run', combine(ofBase.evidence, { gaps }));
  }

  const { store, case: subject } = facts.base.workspace;
  const target: Target = {
    ...plain,
    reported: [...facts.reported, ...met.reported],
    exploreBase: once(() => exploreBase(plain, met, budget)),
  };
  const trial: Trial = {
    ...met,
    target,
    budget,
    given: readGivenCorpus(facts.base.workspace, fuzz),
    growths: await planSeedGrowth(target, met.reproducers),
    seesMemory: await seesMemoryErrors(target),
    corpusFile: corpusFile(store, subject.id, `${fuzz.engine} ${fuzz.target}`),
    build: (tree: Tree) => buildTarget(facts, fuzz, tree, ofBase),
  };
  if (await runsOtherCopy(trial))
    return uselessGate(
      check,
      'of no use',
      combine({ gaps: [otherCopyGap(check, 'runs its seeds', AFFECTS)] }),
    );
  const assess = async (patched: PatchedTree): Promise<Assessment> => {
    const { tree, evidence } = await trial.build(patched);
    return tree ? search(trial, patched, tree) : { ...evidence, ran: true, summary: 'does not build' };
  };
  const [reported] = met.reported;
  return {
    check,
    onBase: reported ? describeCrash(reported) : `no crash in ${count(met.seeds.length, 'seed')}`,
    reportedBySeeds: met.reported,
    crashes: met.crashes,
    assess: withReference(facts, assess),
    async showAgain(patched, kind, input): Promise<Evidence> {
      const { tree, evidence } = await trial.build(patched);
      return tree ? crashAgain(target, patched, tree, kind, fromJson(input)) : evidence;
    },
  };
}
