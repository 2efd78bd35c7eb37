import { resolve } from 'node:path';
import { Mutex } from 'async-mutex';
import { type Participants, participantsOf } from '../../agents/authors/authors.ts';
import { type AgentCondition, conditionName } from '../../agents/condition.ts';
import { type Attempt, isExcluded } from '../../store/bench/attempt.ts';
import { advisoryFolder, benchStore } from '../../store/bench/layout.ts';
import { prepareStore } from '../../store/store.ts';
import { forEachAtOnce } from '../../verify/scheduler.ts';
import { withResult } from '../account.ts';
import type { CaseWork } from '../grade-case.ts';
import type { Ledger } from '../ledger.ts';
import { keepPatch } from '../patches.ts';
import { exclusionBy, makeAttempt } from './make-attempt.ts';
import { type SharedByAttempts, secretsOf, withPreparedCase } from './prepare-case.ts';
import type { BenchPlan } from './read-plan.ts';

/** A plan's agents, with their programs and keys found on this machine. */
export interface ReadyAgents {
  plan: BenchPlan;
  secrets: string[];
  byAgent: Map<string, Participants>;
}

export interface AttemptHooks {
  ledger: Ledger;
  meter: SharedByAttempts['meter'];
  /** Aborts at the cap on spending. */
  cap: AbortSignal;
  /** Called as an agent starts on an attempt. */
  onStart?: (attempt: Attempt) => void;
}

/** No program may see a `forbidden` folder. */
export async function prepareAgents(plan: BenchPlan, forbidden: string[]): Promise<ReadyAgents> {
  const readyAgents: ReadyAgents = { plan, secrets: secretsOf(plan), byAgent: new Map() };
  for (const agent of plan.agents)
    readyAgents.byAgent.set(agent.name, await participantsOf(agent, forbidden));
  return readyAgents;
}

/** Has the agents attempt one case, and gives the attempts that the grader must now see. */
export async function attemptCase(
  { plan, secrets, byAgent }: ReadyAgents,
  { ledger, meter, cap, onStart }: AttemptHooks,
  work: CaseWork,
  blanks: Attempt[],
): Promise<Attempt[]> {
  const { out, grading } = work;
  const signal = AbortSignal.any([cap, ...(work.signal ? [work.signal] : [])]);
  const context = {
    plan,
    grading,
    results: resolve(out),
    advisories: advisoryFolder(out),
    meter,
    secrets,
    signal,
  };
  const conditions = new Map(plan.conditions.map((each) => [conditionName(each), each]));
  const toGrade: Attempt[] = [];
  const left = new Set(blanks);
  const writing = new Mutex();
  // Each is written down at once, since it cost money.
  const keep = async (blank: Attempt, row: Attempt, patch?: Uint8Array): Promise<void> => {
    left.delete(blank);
    if (patch) await keepPatch(out, patch);
    if (row.status === 'leaked' || (isExcluded(row.status) && !patch)) return work.record([row]);
    await (ledger.find(row) ? ledger.record([row]) : ledger.enter([row]));
    toGrade.push(row);
  };

  try {
    await prepareStore(benchStore(out));
    await withPreparedCase(context, work.entry.case, (runAgent) =>
      forEachAtOnce(plan.parallel, blanks, async (blank) => {
        signal.throwIfAborted();
        onStart?.(blank);
        const participants = byAgent.get(blank.agent) as Participants;
        const task = { blank, participants, condition: conditions.get(blank.condition) as AgentCondition };
        const { row, patch, isStored } = await makeAttempt(context, runAgent, benchStore(out), task);
        // One that was stopped stays unmade, and the next run makes it.
        if (row.status === 'infrastructure') signal.throwIfAborted();
        if (!isStored) delete row.trace;
        await writing.runExclusive(() => keep(blank, row, patch));
      }),
    );
  } catch (error) {
    work.signal?.throwIfAborted();
    // Past the cap, the rest stay unmade. They are no failures.
    if (!signal.aborted)
      await work.record([...left].map((blank) => withResult(blank, exclusionBy(error, context))));
  }
  return toGrade;
}
