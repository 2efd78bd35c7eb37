import { stat } from 'node:fs/promises';
import type { OwnMeter } from '../../agents/meter.ts';
import { dispatchAll } from '../../queue/dispatch.ts';
import {
  dropParcel,
  fetchParcel,
  hashOf,
  type Server,
  sendParcel,
  unlessStopped,
} from '../../queue/server.ts';
import { type Attempt, keyOf } from '../../store/bench/attempt.ts';
import { benchStore } from '../../store/bench/layout.ts';
import { prepareStore } from '../../store/store.ts';
import { InputError } from '../../verdict/input-error.ts';
import { VERSION } from '../../verify/version.ts';
import { asExclusion, withResult } from '../account.ts';
import type { Remote } from '../catch-up.ts';
import { type CaseWork, isProven } from '../grade-case.ts';
import type { BenchPlan } from '../run/read-plan.ts';
import { packCase } from './case-parcel.ts';
import { type JobAnswer, type JobData, keepFiles, packInputs, type SharedJobData } from './job.ts';
import { syncSpending } from './shared-meter.ts';

const CASES_AT_ONCE = 32;
// Each job observes the base and runs a good patch first, and a dead worker's job starts again.
const PATCHES_A_JOB = 16;
const ATTEMPTS_A_JOB = 4;
const PATIENCE_MS = 10_000;

/** Where agents have attempts to make. */
export interface RemoteAgents {
  plan: BenchPlan;
  meter: OwnMeter;
}

/** A job that an earlier coordinator left may hold another patch under the same attempt's name. */
const itemOf = (row: Attempt): string => `${keyOf(row)} ${row.patchSha256 ?? ''}`;

/** A case whose attempts are being sent to workers. */
interface RemoteCase {
  server: Server;
  resultsId: string;
  remoteAgents?: RemoteAgents;
  work: CaseWork;
  /** The attempts that have no result yet, by their items. */
  rows: Map<string, Attempt>;
  isHeardFrom?: boolean;
}

const leaveOut = (work: CaseWork, some: Attempt[], error: unknown): Promise<void> =>
  work.record(
    some.map((row) => ({ ...withResult(row, asExclusion(error, work)), gradedWith: work.gradedWith })),
  );

const shareSpending = async ({ server, resultsId, remoteAgents }: RemoteCase): Promise<void> =>
  remoteAgents?.meter.correct(await syncSpending(server, resultsId, remoteAgents.meter.spentUsd()));

/** Takes what a worker found out about a case, and not its tags: they may have changed since the job was sent. */
function learnFrom(answer: JobAnswer, about: CaseWork['about']): void {
  const { language, gates, grader, gradedOn, validation } = answer.about;
  Object.assign(about, { language: about.language ?? language, gates, grader, gradedOn, validation });
}

/** False if the answer's files are lost, so that the job must be done again. */
async function acceptAnswer(remote: RemoteCase, keys: string[], answer: JobAnswer): Promise<boolean> {
  const { server, remoteAgents, work, rows } = remote;
  const { about } = work;
  const files = await unlessStopped(server, fetchParcel(server, answer.files));
  if (!files) return false;
  await keepFiles(work, files);
  await unlessStopped(server, shareSpending(remote));
  // Once a worker has found the case broken, another's luck does not clear it.
  if (!about.validation?.problem) learnFrom(answer, about);
  remote.isHeardFrom = true;
  const asked = new Map(keys.map((key) => [keyOf(rows.get(key) as Attempt), key]));
  const wanted = answer.rows.filter((row) => asked.has(keyOf(row)));
  if (wanted.length < keys.length) remoteAgents?.meter.cap.abort();
  await work.record(wanted);
  for (const row of wanted) rows.delete(asked.get(keyOf(row)) as string);
  await unlessStopped(server, dropParcel(server, answer.files));
  return true;
}

async function gradeApart(remote: RemoteCase, owed: Attempt[]): Promise<void> {
  const { server, resultsId, remoteAgents, work, rows } = remote;
  const { entry, about, gradedWith, grading, out } = work;
  const unmade = new Set(owed.map(itemOf));
  const rowsOf = (keys: string[]): Attempt[] => keys.flatMap((key) => rows.get(key) ?? []);

  const base = await packCase(entry.case)
    .then(async (bytes) => ({ bytes, hash: await unlessStopped(server, sendParcel(server, bytes)) }))
    .catch((error: unknown) => leaveOut(work, [...rows.values()], error));
  if (!base) return;
  const plan = remoteAgents?.plan;
  const described: SharedJobData = { version: VERSION, resultsId, gradedWith, grading, plan };
  const brief = Buffer.from(JSON.stringify(described));
  const wasProven = isProven(work);
  // So that a problem in an answer is always that worker's own finding.
  if (!wasProven) about.validation = undefined;

  await dispatchAll<JobData, JobAnswer>(server, {
    notice: { queue: hashOf(brief + entry.id).slice(0, 32), base: base.hash, brief: hashOf(brief) },
    keys: [...rows.keys()],
    room(jobsOut) {
      // One small job goes ahead. It validates the case, and fetches the advisory that all attempts must share.
      if (!remote.isHeardFrom && (!wasProven || owed.length > 0)) return jobsOut === 0 ? 1 : 0;
      return owed.length > 0 ? Math.max(ATTEMPTS_A_JOB, plan?.parallel ?? 0) : PATCHES_A_JOB;
    },
    // A flaky case would pass in some job by luck.
    isWanted: (key) =>
      !about.validation?.problem && !(unmade.has(key) && remoteAgents?.meter.cap.signal.aborted),
    async upkeep() {
      await sendParcel(server, base.bytes, base.hash);
      await sendParcel(server, brief);
      await shareSpending(remote);
    },
    async prepare(keys) {
      const handedIn = rowsOf(keys.filter((key) => !unmade.has(key)));
      const files = (await packInputs(out, handedIn)).toString('base64');
      return { about, due: handedIn, owed: rowsOf(keys.filter((key) => unmade.has(key))), files };
    },
    accept: (keys, answer) => acceptAnswer(remote, keys, answer),
    async giveUp(keys, reason) {
      await leaveOut(work, rowsOf(keys), new Error(`on a worker, ${reason}`));
      for (const key of keys) rows.delete(key);
    },
  });
  const problem = about.validation?.problem;
  if (problem) await leaveOut(work, [...rows.values()], new InputError(problem));
}

export async function openRemote(server: Server, out: string, remoteAgents?: RemoteAgents): Promise<Remote> {
  await prepareStore(benchStore(out));
  const { ino, birthtimeMs } = await stat(out);
  const resultsId = hashOf(`${ino} ${birthtimeMs}`).slice(0, 32);
  const advice =
    'No attempt has come back yet. Each machine that should work needs `patchassay worker --queue`.';
  const reminder = setTimeout(() => server.tell(advice), PATIENCE_MS).unref();
  return {
    casesAtOnce: CASES_AT_ONCE,
    gradeCase(work, due, owed) {
      const record: CaseWork['record'] = (rows) => {
        clearTimeout(reminder);
        return work.record(rows);
      };
      // Side by side, so that one job has the attempts that share a patch.
      const sorted = due.toSorted((a, b) => (a.patchSha256 ?? '').localeCompare(b.patchSha256 ?? ''));
      const rows = new Map([...sorted, ...owed].map((row) => [itemOf(row), row]));
      return gradeApart({ server, resultsId, remoteAgents, work: { ...work, record }, rows }, owed);
    },
  };
}
