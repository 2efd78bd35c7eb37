import { resolve } from 'node:path';
import { Mutex } from 'async-mutex';
import type { SpendingMeter } from '../../agents/meter.ts';
import { type Attempt, isExcluded } from '../../store/bench/attempt.ts';
import { advisoryFolder, benchStore } from '../../store/bench/layout.ts';
import { prepareStore } from '../../store/store.ts';
import { forEachAtOnce } from '../../verify/scheduler.ts';
import { withResult } from '../account.ts';
import type { CaseWork } from '../grade-case.ts';
import type { Ledger } from '../ledger.ts';
import { keepPatch } from '../patches.ts';
import type { ReadyAgents } from './prepare-agents.ts';
import { withPreparedCase } from './prepare-case.ts';
import { exclusionBy } from './store-attempt.ts';

export interface BenchAgents extends ReadyAgents {
  ledger: Ledger;
  meter: SpendingMeter;
  /** Called as an agent starts on an attempt. */
  onStart?: (attempt: Attempt) => void;
}

/** Has the agents attempt one case, and gives the attempts that the grader must now see. */
export async function attemptCase(
  agents: BenchAgents,
  work: CaseWork,
  blanks: Attempt[],
): Promise<Attempt[]> {
  const { plan, ledger, meter, onStart } = agents;
  const { out, grading } = work;
  const signal = AbortSignal.any([meter.cap.signal, ...(work.signal ? [work.signal] : [])]);
  const folders = { results: resolve(out), store: benchStore(out), advisories: advisoryFolder(out) };
  const context = { ...agents, ...folders, grading, signal };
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
    await prepareStore(folders.store);
    await withPreparedCase(context, work.entry.case, (make) =>
      forEachAtOnce(plan.parallel, blanks, async (blank) => {
        signal.throwIfAborted();
        onStart?.(blank);
        const { row, patch, isStored } = await make(blank);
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
