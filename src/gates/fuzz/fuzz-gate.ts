import type { Fuzz } from '../../case/case.ts';
import { sanitizerFailure } from '../../ecosystems/c/sanitizer-failure.ts';
import { describeCrash } from '../../ecosystems/crashes/crash.ts';
import { boundWords, neighborsAtBounds } from '../../probes/bytes/at-bounds.ts';
import { type Bytes, fromJson } from '../../probes/bytes/bytes.ts';
import { corpusFile, growCorpus, readCorpus } from '../../store/corpus.ts';
import type { Gap, Question } from '../../verdict/verdict.ts';
import { succeeded } from '../../workspace/endings.ts';
import type { InputRun } from '../batch/batch.ts';
import { crashesApart } from '../batch/crashes-apart.ts';
import { learnOnBase } from '../batch/older.ts';
import { isFatal, isReportedKind } from '../batch/program.ts';
import { searchRecord } from '../batch/search-record.ts';
import { crashAgain, startTriage } from '../batch/triage.ts';
import { withReference } from '../batch/with-reference.ts';
import { patchBounds } from '../code/patch-bounds.ts';
import { combine, count, type Evidence, endingGap, listSome, tellingLines } from '../evidence.ts';
import {
  type Assessment,
  type Budget,
  type Gate,
  type Lab,
  once,
  type PatchedTree,
  type Tree,
  uselessGate,
} from '../lab.ts';
import { blindnessGap } from '../sanitizers.ts';
import { UNBUILT, type Witness } from '../witness.ts';
import { type Campaign, runCampaign } from './campaign.ts';
import { isBroken, meetSeeds, type Seeds } from './seeds.ts';
import { buildTarget, meetTarget, type Target, type TargetBuild } from './target.ts';

/** Each runs in a process of its own, so that no crash among them hides another. */
const MOST_NEIGHBORS = 150;
const MOST_GROWN_SEEDS = 4;
const BUILD_MS = 2000;
const EXPLORING: Budget = { ms: 5000, inputs: Infinity, seed: 1 };
const AFFECTS: Question[] = ['closed', 'noNewFlaw'];

interface Trial extends Seeds {
  target: Target;
  budget: Budget;
  corpusFile: string;
  build(tree: Tree): Promise<TargetBuild>;
}

function failureGap(
  { name }: Target,
  side: 'base' | 'patched',
  { ending, output }: Pick<InputRun, 'ending' | 'output'>,
): Gap {
  const gap = {
    ...endingGap(`\`${name}\``, side, ending, AFFECTS),
    detail: sanitizerFailure(output) ?? tellingLines(output),
  };
  return succeeded(ending)
    ? { ...gap, summary: `${gap.summary} It ran no input: is its target a fuzzer?` }
    : gap;
}

const stuckGap = ({ name }: Target): Gap => ({
  code: 'check-broken',
  blame: 'case',
  summary: `\`${name}\` cannot fuzz: it starts with the empty input, which crashes the base too. Make the target return on that.`,
  affects: AFFECTS,
});

const unclearGap = ({ name }: Target, types: string[]): Gap => ({
  code: 'check-broken',
  blame: 'case',
  summary: `On the base, the seeds of \`${name}\` give ${listSome(types)}. Add a reproducer that shows which one was reported.`,
  affects: AFFECTS,
});

function leftUntested({ target, reproducers }: Trial, { inputs, stops }: Campaign): string[] {
  const { name, codec } = target;
  return [
    inputs === 0 && stops === 0 && `\`${name}\` ran its seeds alone, and did not fuzz.`,
    reproducers.length === 0 &&
      `No seed of \`${name}\` shows the reported flaw on the base, so its target may never reach that.`,
    codec.isOpaque &&
      `\`${name}\` takes more than bytes or a string, so its inputs were not minimized, nor moved to the patch's bounds.`,
    stops > 1 && `Crashes stopped \`${name}\` ${stops} times, so it saw little of what lies behind them.`,
  ].filter((line) => typeof line === 'string');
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

async function search(trial: Trial, patched: PatchedTree, tree: Tree): Promise<Assessment> {
  const { target, budget, seeds, reproducers } = trial;
  const started = performance.now();
  // A search that is bounded by count must repeat, whatever ran before it.
  const kept = budget.ms === Infinity ? undefined : await readCorpus(trial.corpusFile);
  const { bounds, words } = patchBounds(patched);
  const room =
    target.isOpaque || budget.ms === 0 ? 0 : Math.min(MOST_NEIGHBORS, Math.floor(budget.inputs / 3));
  // A valid seed that grows to the bound may get there through another caller.
  const others = seeds.filter((seed) => !reproducers.includes(seed)).slice(0, MOST_GROWN_SEEDS);
  const neighbors = [reproducers, others].flatMap((origins) => neighborsAtBounds(origins, bounds, room));

  const triage = startTriage(target, tree);
  const first = [...new Set([...reproducers, ...seeds, ...(kept?.crashes ?? []), ...neighbors])];
  const runs = await target.run(tree, first, { unnamed: true });
  await triage.takeCrashed(first, runs);
  const campaign = await runCampaign(target, tree, {
    corpus: [
      ...first.filter((_, index) => runs[index]?.crashes.every(({ tool }) => tool === 'undefined')),
      ...(kept?.inputs ?? []),
    ],
    words: [...words.map((word) => Buffer.from(word).toString('latin1')), ...boundWords(bounds)],
    budget: { ...budget, inputs: budget.inputs - neighbors.length },
    onCrash: triage.take,
  });

  const found = triage.evidence();
  const crashes = found.findings.map(({ input }) => fromJson(input));
  await growCorpus(trial.corpusFile, { inputs: campaign.corpus, crashes });
  const failure = runs.slice(0, seeds.length).find(isBroken) ?? campaign.failure;
  const inputs = Math.max(0, runs.length - seeds.length) + campaign.inputs;
  // Seeds run unnamed, so they are told apart by their types.
  const isStopped = reproducers.every((_, index) =>
    runs[index]?.crashes.every((crash) => !isFatal(crash) && !isReportedKind(target.reported, crash)),
  );
  return {
    ...combine(found, {
      log: campaign.log,
      gaps: [
        ...(failure ? [failureGap(target, 'patched', failure)] : []),
        ...(campaign.isStuck && found.findings.length === 0 ? [stuckGap(target)] : []),
        ...blindnessGap(target.name, target.base, tree, patched),
      ],
      examined: AFFECTS.filter((question) => (question === 'closed' ? reproducers.length : inputs) > 0),
      untested: leftUntested(trial, campaign),
    }),
    ran: true,
    witnesses: runs.length > 0 ? [seedsWitness(trial, first, runs)] : [],
    gates: { reproducer: reproducers.length > 0 ? isStopped && !failure : undefined },
    summary: `${(seeds.length + inputs).toLocaleString('en-US')} inputs`,
    search: searchRecord(target.name, seeds.length, inputs, started),
  };
}

/** The gate for a fuzz target. */
export async function observeFuzz(lab: Lab, fuzz: Fuzz, budget: Budget): Promise<Gate> {
  const check = { name: fuzz.name, kind: 'fuzz', hidden: false } as const;
  const ofBase = await buildTarget(lab, fuzz, lab.base);
  if (!ofBase.tree) return uselessGate(check, 'does not build', ofBase.evidence);
  const target = await meetTarget(lab, fuzz, ofBase.tree);
  const met = await meetSeeds(target, fuzz);
  if ('unclear' in met)
    return uselessGate(
      check,
      'of no use',
      combine(ofBase.evidence, { gaps: [unclearGap(target, met.unclear)] }),
    );
  if ('broken' in met) {
    const gaps = [failureGap(target, 'base', met.broken)];
    return uselessGate(check, 'does not run', combine(ofBase.evidence, { gaps }));
  }

  const { store, case: subject } = lab.base.workspace;
  const trial = {
    ...met,
    target,
    budget,
    corpusFile: corpusFile(store, subject.id, `${fuzz.engine} ${fuzz.target}`),
    build: (tree: Tree) => buildTarget(lab, fuzz, tree, ofBase),
  };
  target.exploreBase = once(async () => {
    const onCrash = async (input: Bytes) => {
      await learnOnBase(target, [input]);
      return { isNew: false };
    };
    const corpus = met.seeds.filter((seed) => !met.reproducers.includes(seed));
    await runCampaign(target, target.base, { corpus, words: [], budget: EXPLORING, onCrash });
  });
  const assess = async (patched: PatchedTree): Promise<Assessment> => {
    const { tree, evidence } = await trial.build(patched);
    return tree ? search(trial, patched, tree) : { ...evidence, ran: true, summary: 'does not build' };
  };
  const [reported] = target.reported.slice(-1);
  return {
    check,
    onBase:
      met.reproducers.length > 0 && reported
        ? describeCrash(reported)
        : `no crash in ${count(met.seeds.length, 'seed')}`,
    assess: withReference(lab, assess),
    async showAgain(patched, kind, input): Promise<Evidence> {
      const { tree, evidence } = await trial.build(patched);
      return tree ? crashAgain(target, tree, kind, fromJson(input)) : evidence;
    },
  };
}
