import { resolve } from 'node:path';
import { openMeter } from '../../agents/meter.ts';
import { withScratch } from '../../workspace/cache.ts';
import {
  type BenchObservers,
  catchUp,
  type GradingSummary,
  openBenchFolder,
  type PendingAgents,
} from '../catch-up.ts';
import { updateManifest } from '../record.ts';
import { type QueueOptions, withRemote } from '../remote/with-remote.ts';
import { readSuite } from '../suite.ts';
import { attemptCase, type BenchAgents } from './attempt-case.ts';
import { disclose } from './describe.ts';
import { owedAttempts } from './owed.ts';
import { answersOf, prepareAgents } from './prepare-agents.ts';
import type { BenchPlan } from './read-plan.ts';
import { openSpending } from './spending.ts';

export interface BenchRunOptions extends BenchObservers, QueueOptions, Pick<BenchAgents, 'onStart'> {
  plan: BenchPlan;
}

export interface BenchRunResult extends GradingSummary {
  spentUsd: number;
  /** How many attempts the cap on spending left unmade. */
  unmade: number;
}

/** Makes the attempts that `out` lacks, case by case, and grades them with whatever else is due there. */
export async function runBench(options: BenchRunOptions): Promise<BenchRunResult> {
  const { plan, out, onStart } = options;
  const { grading, agents, conditions, limits } = plan;
  const suite = await readSuite(plan.suite, out);
  const cache = await withScratch(async (folders) => folders.cache);
  const forbidden = [resolve(out), cache, ...[...suite.values()].flatMap(answersOf)];
  // With a queue, the keys and the programs are the workers'.
  const ready = options.queue === undefined ? await prepareAgents(plan, forbidden) : undefined;
  // Refuses an unknown case, or too many attempts, before `out` is made.
  owedAttempts(plan, suite, []);

  return openBenchFolder(suite, out, async (ledger) => {
    const owed = owedAttempts(plan, suite, ledger.all());
    const disclosed = agents.flatMap((agent) =>
      conditions.map((condition) => disclose(agent, condition, limits)),
    );
    const news = { ...options, suite, suitePath: plan.suite, grading, intakes: [], implied: [], disclosed };
    const manifest = await updateManifest(news, ledger.all());

    const meter = openMeter({ ...(await openSpending(out)), capUsd: plan.capUsd });
    const cap = meter.cap.signal;
    const pending: PendingAgents = {
      owed: (id) => (cap.aborted ? [] : (owed.get(id) ?? []).map(({ blank }) => blank)),
      makeAttempts:
        ready && ((work, blanks) => attemptCase({ ...ready, ledger, meter, onStart }, work, blanks)),
    };
    const summary = await withRemote(options, { plan, meter }, (remote) =>
      catchUp({ ...options, manifest, suite, ledger, remote }, pending),
    );
    const stillOwed = [...owedAttempts(plan, suite, summary.attempts).values()].flat();
    return { ...summary, spentUsd: meter.spentUsd(), unmade: cap.aborted ? stillOwed.length : 0 };
  });
}
