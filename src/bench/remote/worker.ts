import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { count } from '../../evidence/evidence.ts';
import type { QueueNotice } from '../../queue/board.ts';
import { type Perform, serve } from '../../queue/serve.ts';
import { fetchParcel, type Server, sendParcel, unlessStopped } from '../../queue/server.ts';
import type { Attempt } from '../../store/bench/attempt.ts';
import { InputError } from '../../verdict/input-error.ts';
import { provingPatches } from '../../verify/validate.ts';
import { VERSION } from '../../verify/version.ts';
import { type CacheFolders, cached, entryOf, withScratch } from '../../workspace/cache.ts';
import { openSandbox } from '../../workspace/choose-sandbox.ts';
import type { BenchObservers } from '../catch-up.ts';
import { fingerprint } from '../fingerprint.ts';
import { type CaseWork, gradeCase } from '../grade-case.ts';
import { openLedger } from '../ledger.ts';
import { withoutPaths } from '../record.ts';
import { attemptCase } from '../run/attempt-case.ts';
import { prepareAgents, type ReadyAgents } from '../run/prepare-agents.ts';
import type { SoundEntry } from '../suite.ts';
import { pack, unpack } from './archive.ts';
import { readPackedCase } from './case-parcel.ts';
import type { JobAnswer, JobData, SharedJobData } from './job.ts';
import { sharedMeter } from './shared-meter.ts';

const TRIES_AT_A_CASE = 10;
const CASES = 'cases';

export interface WorkerOptions extends Pick<BenchObservers, 'jobs' | 'onEvent'> {
  leaseMs: number;
  onAttempt(attempt: Attempt): void;
}

interface AssignedCase {
  server: Server;
  notice: QueueNotice;
  brief: SharedJobData;
  readyAgents?: ReadyAgents;
  options: WorkerOptions;
}

async function fetchCase(
  { server, notice, brief }: AssignedCase,
  folders: CacheFolders,
): Promise<SoundEntry> {
  const folder = await cached(folders, CASES, notice.base, async () => {
    // The coordinator sends a lost or damaged one again within a second.
    for (let tries = 0; tries < TRIES_AT_A_CASE; tries++) {
      const bytes = await unlessStopped(server, fetchParcel(server, notice.base));
      if (bytes) return unpack(bytes, join(folders.scratch, 'case'));
      await sleep(1000, null, { signal: server.signal });
    }
    throw new Error('the queue had lost the case.');
  });
  const theCase = await readPackedCase(folder);
  if ((await fingerprint(theCase, brief.grading)) !== brief.gradedWith)
    throw new Error('the case did not arrive as it was. Does one of its parts link to a file outside them?');
  return { id: theCase.id, file: theCase.file, case: theCase, proving: provingPatches(theCase, theCase.id) };
}

/** Grades into a folder of its own, exactly as it would be done in one process, and sends that back. */
function doJob(assignment: AssignedCase, data: JobData, signal: AbortSignal): Promise<JobAnswer> {
  const { server, brief, readyAgents, options } = assignment;
  return withScratch(async (folders) => {
    const entry = await fetchCase(assignment, folders);
    server.tell(`Took ${count(data.due.length + data.owed.length, 'attempt')} at ${entry.id}.`);
    const out = await unpack(Buffer.from(data.files, 'base64'), join(folders.scratch, 'out'));
    const rows: Attempt[] = [];
    const record = async (some: Attempt[]): Promise<void> => {
      rows.push(...some.map((row) => ({ ...row, reason: row.reason && withoutPaths(row.reason, entry) })));
      for (const row of some) options.onAttempt(row);
    };
    const { about, due, owed } = data;
    const { gradedWith, grading, resultsId } = brief;
    const { jobs, onEvent } = options;
    const work: CaseWork = { entry, about, gradedWith, out, grading, record, jobs, onEvent, signal };
    if (readyAgents) {
      const meter = sharedMeter(server, resultsId, readyAgents.plan.capUsd);
      const agents = { ...readyAgents, meter, ledger: await openLedger(folders.scratch) };
      work.makeAttempts = (_, blanks) => attemptCase(agents, work, blanks);
    }
    await gradeCase(work, due, owed);
    if (about.validation?.problem) about.validation.problem = withoutPaths(about.validation.problem, entry);
    return { about, rows, files: await unlessStopped(server, sendParcel(server, await pack(out))) };
  });
}

/** Refuses to start with no sandbox: such a worker would fail jobs faster than the others can do them. */
async function readyCache(): Promise<string> {
  return withScratch(async ({ cache, scratch }) => {
    const sandbox = await openSandbox({ cache, scratch });
    if ('problem' in sandbox) throw new InputError(`${sandbox.problem} ${sandbox.cure}`);
    return cache;
  });
}

export async function runWorker(server: Server, options: WorkerOptions): Promise<never> {
  const cache = await readyCache();
  const declined = new Set<string>();
  const open = async (notice: QueueNotice): Promise<Perform<JobData> | undefined> => {
    const text = declined.has(notice.brief) ? undefined : await fetchParcel(server, notice.brief);
    if (!text) return undefined;
    try {
      const brief = JSON.parse(text.toString()) as SharedJobData;
      if (brief.version !== VERSION)
        throw new InputError(`They are for patchassay ${brief.version}, and this is ${VERSION}.`);
      const readyAgents = brief.plan && (await prepareAgents(brief.plan, [cache]));
      return ({ data }, signal) => doJob({ server, notice, brief, readyAgents, options }, data, signal);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      declined.add(notice.brief);
      server.tell(`Leaving some jobs to other workers. ${error.message}`);
      return undefined;
    }
  };
  server.tell('Waiting for jobs.');
  const hasBase = ({ base }: QueueNotice): boolean => existsSync(entryOf(cache, CASES, base));
  return serve(server, { leaseMs: options.leaseMs, hasBase, open });
}
