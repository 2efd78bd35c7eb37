import { dirname, resolve } from 'node:path';
import type { Agent } from '../../agents/agent.ts';
import { type Cast, castOf } from '../../agents/authors/authors.ts';
import { openMeter } from '../../agents/meter.ts';
import { type Attempt, isExcluded } from '../../store/bench/attempt.ts';
import { advisoryFolder, benchStore } from '../../store/bench/layout.ts';
import { readManifest } from '../../store/bench/read-manifest.ts';
import { prepareStore } from '../../store/store.ts';
import { inLanes } from '../../verify/floor.ts';
import { withScratch } from '../../workspace/cache.ts';
import { withResult } from '../account.ts';
import { type Caught, catchUp, openBooks, type Watching } from '../catch-up.ts';
import type { CaseWork } from '../grade-case.ts';
import type { Ledger } from '../ledger.ts';
import { keepPatch } from '../patches.ts';
import { updateManifest, writeManifest } from '../record.ts';
import { type Entry, readSuite } from '../suite.ts';
import { disclose } from './describe.ts';
import { inTurns } from './in-turns.ts';
import { exclusionBy, makeAttempt, type Task } from './make-attempt.ts';
import { owedAttempts } from './owed.ts';
import type { BenchPlan } from './read-plan.ts';
import { secretsOf, type Venue, withSitting } from './sitting.ts';
import { openSpending } from './spending.ts';

export interface RunOptions extends Watching {
  plan: BenchPlan;
  out: string;
  /** Called as an agent starts on an attempt. */
  onStart?: (attempt: Attempt) => void;
  signal: AbortSignal;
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

/** Has the agents attempt one case, and gives the attempts that the grader must now see. */
async function attemptCase(
  { plan, out, onStart }: RunOptions,
  venue: Venue,
  ledger: Ledger,
  work: CaseWork,
  tasks: Task[],
): Promise<Attempt[]> {
  const toGrade: Attempt[] = [];
  const left = new Set(tasks);
  const inTurn = inTurns();
  // Each is written down at once, since it cost money.
  const keep = async (task: Task, row: Attempt, patch?: Uint8Array): Promise<void> => {
    left.delete(task);
    if (patch) await keepPatch(out, patch);
    if (row.status === 'leaked' || (isExcluded(row.status) && !patch)) return work.record([row]);
    await (ledger.find(row) ? ledger.record([row]) : ledger.enter([row]));
    toGrade.push(row);
  };

  try {
    await withSitting(venue, work.entry.case, async (sit) => {
      await inLanes(plan.parallel, tasks, async (task) => {
        venue.signal.throwIfAborted();
        onStart?.(task.blank);
        const { row, patch } = await makeAttempt(venue, sit, benchStore(out), task);
        await inTurn(() => keep(task, row, patch));
      });
    });
  } catch (error) {
    work.signal?.throwIfAborted();
    // Past the cap, the rest stay unmade. They are no failures.
    if (!venue.signal.aborted)
      await work.record([...left].map(({ blank }) => withResult(blank, exclusionBy(error, venue))));
  }
  return toGrade;
}

/** Makes the attempts that `out` lacks, case by case, and grades them with whatever else is due there. */
export async function runBench(options: RunOptions): Promise<Running> {
  const { plan, out } = options;
  const { grading, agents, conditions, limits } = plan;
  const secrets = secretsOf(plan);
  const suite = await readSuite(plan.suite, out);
  const cache = await withScratch(async (folders) => folders.cache);
  const forbidden = [resolve(out), cache, ...[...suite.values()].flatMap(answersOf)];
  const casts = new Map<Agent, Cast>();
  for (const agent of agents) casts.set(agent, await castOf(agent, forbidden));
  owedAttempts(plan, suite, []);

  return openBooks(suite, out, async (ledger) => {
    const owed = owedAttempts(plan, suite, ledger.all());
    const old = await readManifest(out);
    const disclosed = agents.flatMap((agent) =>
      conditions.map((condition) => disclose(agent, condition, limits)),
    );
    const manifest = updateManifest(
      old,
      { suite, grading, intakes: [], implied: [], disclosed },
      ledger.all(),
    );
    await writeManifest(out, manifest);
    await prepareStore(benchStore(out));

    const cap = new AbortController();
    const meter = openMeter({
      ...(await openSpending(out)),
      capUsd: plan.capUsd,
      stop: (reason) => cap.abort(reason),
    });
    const signal = AbortSignal.any([options.signal, cap.signal]);
    const venue = {
      plan,
      grading,
      results: resolve(out),
      advisories: advisoryFolder(out),
      meter,
      secrets,
      signal,
    };
    const tasksAt = (id: string): Task[] =>
      (owed.get(id) ?? []).map((each) => ({ ...each, cast: casts.get(each.agent) as Cast }));

    const caught = await catchUp(
      { ...options, suite, ledger, manifest, grading, earlier: old?.grading },
      {
        owed: (id) => (cap.signal.aborted ? [] : (owed.get(id) ?? []).map(({ blank }) => blank)),
        make: (work) => attemptCase(options, venue, ledger, work, tasksAt(work.entry.id)),
      },
    );
    const stillOwed = [...owedAttempts(plan, suite, caught.attempts).values()].flat();
    return { ...caught, spentUsd: meter.spentUsd(), unmade: cap.signal.aborted ? stillOwed.length : 0 };
  });
}
