import { dirname, resolve } from 'node:path';
import { openMeter } from '../../agents/meter.ts';
import type { Attempt } from '../../store/bench/attempt.ts';
import { withScratch } from '../../workspace/cache.ts';
import { type BenchObservers, catchUp, type GradingSummary, openBenchFolder } from '../catch-up.ts';
import { updateManifest } from '../record.ts';
import { type QueueOptions, withRemote } from '../remote/with-remote.ts';
import { readSuite, type SuiteEntry } from '../suite.ts';
import { type AttemptHooks, attemptCase, prepareAgents, type ReadyAgents } from './attempt-case.ts';
import { disclose } from './describe.ts';
import { owedAttempts } from './owed.ts';
import type { BenchPlan } from './read-plan.ts';
import { openSpending } from './spending.ts';

export interface BenchRunOptions extends BenchObservers, QueueOptions, Pick<AttemptHooks, 'onStart'> {
  plan: BenchPlan;
}

export interface BenchRunResult extends GradingSummary {
  spentUsd: number;
  /** How many attempts the cap on spending left unmade. */
  unmade: number;
}

/** The folders that hold a case's answers. */
export const answersOf = ({ file, case: theCase }: Pick<SuiteEntry, 'file' | 'case'>): string[] => [
  dirname(resolve(file)),
  ...[theCase?.reference, theCase?.firstFix].filter((path): path is string => path?.startsWith('/') ?? false),
];

/** Makes the attempts that `out` lacks, case by case, and grades them with whatever else is due there. */
export async function runBench(options: BenchRunOptions): Promise<BenchRunResult> {
  const { plan, out } = options;
  const { grading, agents, conditions, limits } = plan;
  const suite = await readSuite(plan.suite, out);
  const cache = await withScratch(async (folders) => folders.cache);
  const forbidden = [resolve(out), cache, ...[...suite.values()].flatMap(answersOf)];
  // With a queue, the keys and the programs are the workers'.
  const readyAgents = options.queue === undefined ? await prepareAgents(plan, forbidden) : undefined;
  owedAttempts(plan, suite, []);

  return openBenchFolder(suite, out, async (ledger) => {
    const owed = owedAttempts(plan, suite, ledger.all());
    const disclosed = agents.flatMap((agent) =>
      conditions.map((condition) => disclose(agent, condition, limits)),
    );
    const news = { suite, suitePath: plan.suite, out, grading, intakes: [], implied: [], disclosed };
    const record = await updateManifest(news, ledger.all());

    const cap = new AbortController();
    const meter = openMeter({
      ...(await openSpending(out)),
      capUsd: plan.capUsd,
      stop: (reason) => cap.abort(reason),
    });
    const hooks = { ledger, meter, cap: cap.signal, onStart: options.onStart };
    const blanksAt = (id: string): Attempt[] => (owed.get(id) ?? []).map(({ blank }) => blank);
    const summary = await withRemote(options, { plan, meter, cap }, (remote) =>
      catchUp(
        { ...options, ...record, suite, ledger, grading, remote },
        {
          owed: (id) => (cap.signal.aborted ? [] : blanksAt(id)),
          make: (work) => attemptCase(readyAgents as ReadyAgents, hooks, work, blanksAt(work.entry.id)),
        },
      ),
    );
    const stillOwed = [...owedAttempts(plan, suite, summary.attempts).values()].flat();
    return { ...summary, spentUsd: meter.spentUsd(), unmade: cap.signal.aborted ? stillOwed.length : 0 };
  });
}
