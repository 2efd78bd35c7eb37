import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { combine, type Evidence } from '../../evidence/evidence.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { type CallOptions, noLosses, type Observation, type Worker } from '../../search/worker/worker.ts';
import type { SearchRecord } from '../../verdict/verdict.ts';
import { readPlainFile } from '../../workspace/plan.ts';
import type { Searched } from '../claims/claims.ts';
import type { Tally } from '../claims/cut-short.ts';
import { prove } from '../flaws/prove.ts';
import { collectSuspects, type Suspect } from '../flaws/suspects.ts';
import { buildDictionary } from '../inputs/dictionary/dictionary.ts';
import { type Bait, baited } from '../inputs/json/markers.ts';
import { logObservations } from '../inputs/json/tell.ts';
import { makeVariants, type Variant } from '../inputs/json/variants.ts';
import { rollDice } from '../inputs/random.ts';
import { isReportedFlaw, isTimed, type Trial, workerOn } from '../probe/baseline.ts';
import { hasNoAnswer, runGiven, unanswered } from './given.ts';
import { tryGrown } from './grown.ts';
import { pairOf } from './pair.ts';
import { patchedCode } from './patched-code.ts';
import { avoidingKnownRuns, avoidingLong, isLong, NO_THRIFT } from './variant-filter.ts';
import { search } from './vary.ts';

const BAITS_SHARE = 0.1;

/** Runs inputs on the patched tree with every detector watching. Their hits are proven with all the others. */
export type Watch = (variants: Variant[], options?: Partial<CallOptions>) => Promise<Observation[]>;

export interface Hunt {
  watch: Watch;
  attacks: Observation[];
  benign: Observation[];
  /** Names of files that a valid input might ask for. */
  files: string[];
  /** Spends what is left of the budget on baits and variants, and proves all hits. */
  finish(): Promise<{ evidence: Evidence; record: SearchRecord; searched: Searched; tally: Tally }>;
}

/** Starts the search of one tree, by running the case's own inputs on it. */
export async function startHunt(trial: Trial, tree: PatchedTree): Promise<Hunt> {
  const { rig, given, budget, own, firing, detect, searchTimeoutMs } = trial;
  const code = patchedCode(tree);
  const suspects = collectSuspects();
  const covered = new Set<string>();
  const tally: Tally = { tried: 0, dead: 0, unjudged: 0, spoiled: 0, losses: noLosses() };
  /** The inputs that were made, other than variants. */
  let tried = 0;

  const {
    attacks,
    benign,
    hits: givenHits,
    worker,
  } = await runGiven(trial, tree, code.paths, covered, tally);
  const patiently = { timeoutMs: trial.timeoutMs, careful: true };

  const probeText = readPlainFile(join(tree.workspace.caseFiles.visible.folder, rig.probe.call ?? ''));
  const values = [...given.benign, ...trial.benignOnBase.map(({ result }) => result ?? null)].slice(0, 400);
  const dictionary = buildDictionary(code.read(covered), values, probeText, code.dataFiles);

  // Where even valid inputs end the process, each further one would cost a new process and show the same.
  const isDead = benign.length > 0 && benign.every(({ died }) => died);
  // From the first input of the search: confirming a changed benign input comes on top of the budget.
  let start: number | undefined;
  const started = (): number => {
    start ??= performance.now();
    return start;
  };
  const thrift = isTimed(trial) ? avoidingKnownRuns() : budget.ms < Infinity ? avoidingLong() : NO_THRIFT;
  const watch = async (
    variants: Variant[],
    options?: Partial<CallOptions>,
    on = worker,
  ): Promise<Observation[]> => {
    started();
    const inputs = variants.map(({ input }) => input);
    const seen = await on.call(inputs, {
      timeoutMs: searchTimeoutMs,
      careful: isTimed(trial),
      losses: tally.losses,
      ...options,
    });
    (await detect(seen)).forEach((sightings, index) => {
      for (const sighting of sightings) suspects.add({ ...(variants[index] as Variant), sighting });
    });
    for (const [index, each] of seen.entries()) thrift.note(variants[index] as Variant, each, false);
    tried += seen.length;
    return seen;
  };

  /** Returns the detectors whose baits were all tried. */
  const layBaits = async (): Promise<string[]> => {
    const all = baited(given.benign, own);
    const baits = all.slice(0, budget.inputs * BAITS_SHARE);
    const until = Math.min(started() + budget.ms, performance.now() + budget.ms * BAITS_SHARE);
    const lay = async (some: Bait[], options: Partial<CallOptions>, on?: Worker): Promise<Bait[]> =>
      some.slice(0, (await watch(some, options, on)).length);
    // Long ones often hang, which should not cost the search its warm process.
    const spare = workerOn(trial, tree);
    const laid = new Set([
      ...(await lay(
        baits.filter((bait) => !isLong(bait)),
        { until },
      )),
      ...(await lay(baits.filter(isLong), { until, careful: true }, spare).finally(spare.stop)),
    ]);
    return [...new Set(all.map(({ detector }) => detector))].filter((detector) =>
      all.every((bait) => bait.detector !== detector || laid.has(bait)),
    );
  };

  const onAnswers = (seen: Observation[]): void => {
    tally.tried += seen.length;
    tally.dead += seen.filter(hasNoAnswer).length;
    tally.unjudged += seen.filter((each) => each.result && rig.judgeError(each)).length;
  };

  const stillWorks = (attack: Json): boolean =>
    givenHits.some(({ input, sighting }) => input === attack && isReportedFlaw(trial, sighting));
  // Every variant of an attack that still works would be a hit, and would say nothing new.
  const stopped = firing.filter((attack) => isTimed(trial) || !stillWorks(attack));
  const grown: Suspect[] = [];
  const untested: string[] = [];

  /** On top of the budget, so that no slow machine skips it. */
  const growAttacks = async (): Promise<void> => {
    const before = performance.now();
    const held = firing.filter((attack) => !stillWorks(attack));
    const larger = await tryGrown(trial, tree, held, budget.ms > 0 ? (budget.inputs - tried) / 2 : 0);
    grown.push(...larger.suspects);
    tried += larger.tried;
    if (larger.hung)
      untested.push(`\`${rig.probe.name}\` did not finish an attack of ${larger.hung.steps[0]}.`);
    start = started() + performance.now() - before;
  };

  const searchVariants = async (until: number): Promise<void> => {
    const variants = makeVariants({
      attacks: stopped.length > 0 ? stopped : firing,
      benign: given.benign,
      dictionary,
      dice: rollDice(budget.seed),
      pumped: isTimed(trial),
    });
    const base = workerOn(trial, trial.facts.base);
    // The base sits out a timed search, which leaves a core free.
    const second = isTimed(trial) && availableParallelism() > 1 ? workerOn(trial, tree) : undefined;
    await second?.call(given.benign.slice(0, 2), patiently);
    const plan = {
      variants,
      patched: second ? pairOf(worker, second) : worker,
      base,
      detect,
      own,
      suspects,
      covered,
      timeoutMs: searchTimeoutMs,
      thrift,
      until,
      losses: tally.losses,
      onAnswers,
    };
    const hasStopped = await search({
      ...plan,
      isTimed: isTimed(trial),
      most: budget.inputs - tried,
    }).finally(() => Promise.all([base.stop(), second?.stop()]));
    if (hasStopped) tally.stopped = 'slow hits';
  };

  return {
    watch,
    attacks,
    benign,
    files: dictionary.files,
    async finish() {
      // A matrix lists every input that its judge was written for.
      const isSearched = given.combinations.length === 0 && !isDead;
      if (isDead) tally.stopped = 'benign inputs die';
      const baits = isSearched ? await layBaits() : [];
      if (isSearched) await growAttacks();
      if (isSearched) await searchVariants(started() + budget.ms);
      const durationMs = Math.round(performance.now() - started());
      // A slow variant of the report is likelier to be the same flaw than a benign input made long.
      const isAside = ({ origin }: Suspect): number => Number(isTimed(trial) && !firing.includes(origin));
      const ranked = suspects.ranked().sort((a, b) => isAside(a) - isAside(b));
      // Only a few slow hits are timed, and a grown one is the likeliest to be merely linear.
      const all = isTimed(trial) ? [...givenHits, ...ranked, ...grown] : [...givenHits, ...grown, ...ranked];
      const evidence = await prove(trial, tree, worker, all);
      const gaps = evidence.findings.length > 0 ? [] : unanswered(trial, attacks, givenHits);
      const log = [
        logObservations('patched: the given inputs', [...attacks.slice(0, firing.length), ...benign]),
      ];
      return {
        evidence: combine({ log, gaps, untested }, evidence),
        tally,
        searched: {
          attacks,
          benign,
          ranPatch: code.ranPatch(covered),
          variants: tally.tried,
          // Any input is bait for a crash.
          baited: isSearched && tried + tally.tried > 0 ? [...baits, 'crash'] : [],
        },
        record: {
          probe: rig.probe.name,
          givenInputs: firing.length + benign.length,
          inputs: tried + tally.tried,
          durationMs,
          ...code.countLines(covered),
        },
      };
    },
  };
}
