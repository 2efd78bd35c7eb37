import { dirname, resolve } from 'node:path';
import { openMeter } from '../../agents/meter.ts';
import type { Attempt } from '../../store/bench/attempt.ts';
import { readManifest } from '../../store/bench/read-manifest.ts';
import { withScratch } from '../../workspace/cache.ts';
import { type Caught, catchUp, openBooks, type Watching } from '../catch-up.ts';
import { updateManifest, writeManifest } from '../record.ts';
import { type Queueing, withRemote } from '../remote/with-remote.ts';
import { type Entry, readSuite } from '../suite.ts';
import { attemptCase, type Crew, gatherCrew, type Shift } from './attempt-case.ts';
import { disclose } from './describe.ts';
import { owedAttempts } from './owed.ts';
import type { BenchPlan } from './read-plan.ts';
import { openSpending } from './spending.ts';

export interface RunOptions extends Watching, Queueing, Pick<Shift, 'onStart'> {
  plan: BenchPlan;
}

export interface Running extends Caught {
  spentUsd: number;
  /** How many attempts the cap on spending left unmade. */
  unmade: number;
}

/** The folders that hold a case's answers. */
export const answersOf = ({ file, case: subject }: Pick<Entry, 'file' | 'case'>): string[] => [
  dirname(resolve(file)),
  ...[subject?.reference, subject?.firstFix].filter((path): path is string => path?.startsWith('/') ?? false),
];

/** Makes the attempts that `out` lacks, case by case, and grades them with whatever else is due there. */
export async function runBench(options: RunOptions): Promise<Running> {
  const { plan, out } = options;
  const { grading, agents, conditions, limits } = plan;
  const suite = await readSuite(plan.suite, out);
  const cache = await withScratch(async (folders) => folders.cache);
  const forbidden = [resolve(out), cache, ...[...suite.values()].flatMap(answersOf)];
  // With a queue, the keys and the programs are the workers'.
  const crew = options.queue === undefined ? await gatherCrew(plan, forbidden) : undefined;
  owedAttempts(plan, suite, []);

  return openBooks(suite, out, async (ledger) => {
    const owed = owedAttempts(plan, suite, ledger.all());
    const old = await readManifest(out);
    const disclosed = agents.flatMap((agent) =>
      conditions.map((condition) => disclose(agent, condition, limits)),
    );
    const manifest = updateManifest(
      old,
      { suite, suitePath: plan.suite, out, grading, intakes: [], implied: [], disclosed },
      ledger.all(),
    );
    await writeManifest(out, manifest);

    const cap = new AbortController();
    const meter = openMeter({
      ...(await openSpending(out)),
      capUsd: plan.capUsd,
      stop: (reason) => cap.abort(reason),
    });
    const shift = { ledger, meter, cap: cap.signal, onStart: options.onStart };
    const blanksAt = (id: string): Attempt[] => (owed.get(id) ?? []).map(({ blank }) => blank);
    const making = {
      plan,
      spentUsd: meter.spentUsd,
      onSpent: meter.correct,
      isCapped: () => cap.signal.aborted,
      onCap: () => cap.abort(),
    };

    const caught = await withRemote(options, making, (remote) =>
      catchUp(
        { ...options, suite, ledger, manifest, grading, earlier: old?.grading, remote },
        {
          owed: (id) => (cap.signal.aborted ? [] : blanksAt(id)),
          make: (work) => attemptCase(crew as Crew, shift, work, blanksAt(work.entry.id)),
        },
      ),
    );
    const stillOwed = [...owedAttempts(plan, suite, caught.attempts).values()].flat();
    return { ...caught, spentUsd: meter.spentUsd(), unmade: cap.signal.aborted ? stillOwed.length : 0 };
  });
}
