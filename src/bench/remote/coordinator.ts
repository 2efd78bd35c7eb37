import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Case } from '../../case/case.ts';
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
import { advisoryFolder, benchStore, patchFile } from '../../store/bench/layout.ts';
import type { RunRecord } from '../../store/runs.ts';
import { prepareStore } from '../../store/store.ts';
import { InputError } from '../../verdict/input-error.ts';
import { VERSION } from '../../verify/version.ts';
import { withScratch } from '../../workspace/cache.ts';
import { withResult } from '../account.ts';
import type { Remote } from '../catch-up.ts';
import { asExclusion, type CaseWork } from '../grade-case.ts';
import type { BenchPlan } from '../run/read-plan.ts';
import { pack, unpack } from './archive.ts';
import { packCase } from './case-parcel.ts';
import type { JobAnswer, JobData, SharedJobData } from './job.ts';
import { syncSpending } from './shared-meter.ts';

const CASES_AT_ONCE = 32;
// Each job observes the base and runs a good patch first, and a dead worker's job starts again.
const PATCHES_A_JOB = 16;
const ATTEMPTS_A_JOB = 4;
const PATIENCE_MS = 10_000;
const KEPT = ['patches', 'advisories', 'store/sources', 'store/runs', 'store/attempts'];

/** Where agents have attempts to make. */
export interface RemoteAgents {
  plan: BenchPlan;
  spentUsd(): number;
  onSpent(totalUsd: number): void;
  isCapped(): boolean;
  onCap(): void;
}

function packInputs(out: string, rows: Attempt[]): Promise<Buffer> {
  return withScratch(async ({ scratch }) => {
    for (const hash of new Set(rows.flatMap(({ patchSha256 }) => patchSha256 ?? [])))
      await cp(patchFile(out, hash), patchFile(scratch, hash));
    if (existsSync(advisoryFolder(out)))
      await cp(advisoryFolder(out), advisoryFolder(scratch), { recursive: true });
    return pack(scratch);
  });
}

/** A run names the worker's copy of its case, and a replay looks there for the image's archive. */
async function nameOwnCase(runs: string, { file, source }: Case): Promise<void> {
  for (const id of existsSync(runs) ? await readdir(runs) : []) {
    const path = join(runs, id, 'run.json');
    const record = JSON.parse(await readFile(path, 'utf8')) as RunRecord;
    record.case.file = file;
    if (record.source && source.kind !== 'package')
      record.source.location = source.kind === 'git' ? source.repository : source.path;
    await writeFile(path, `${JSON.stringify(record, null, 2)}\n`);
  }
}

/** Each run is moved in whole, and nothing that is there is replaced. */
async function keepFiles({ out, entry }: CaseWork, bytes: Buffer): Promise<void> {
  const arrived = await unpack(bytes, await mkdtemp(join(benchStore(out), 'unfinished', 'job-')));
  await nameOwnCase(join(benchStore(arrived), 'runs'), entry.case);
  for (const folder of KEPT.filter((each) => existsSync(join(arrived, each)))) {
    await mkdir(join(out, folder), { recursive: true });
    for (const name of await readdir(join(arrived, folder))) {
      if (!existsSync(join(out, folder, name)))
        await rename(join(arrived, folder, name), join(out, folder, name));
    }
  }
  await rm(arrived, { recursive: true });
}

/** A job that an earlier coordinator left may hold another patch under the same attempt's name. */
const itemOf = (row: Attempt): string => `${keyOf(row)} ${row.patchSha256 ?? ''}`;

async function gradeApart(
  server: Server,
  resultsId: string,
  remoteAgents: RemoteAgents | undefined,
  work: CaseWork,
  [due, owed]: [Attempt[], Attempt[]],
): Promise<void> {
  const { entry, about, gradedWith, grading, out } = work;
  // Side by side, so that one job has the attempts that share a patch.
  const sorted = due.toSorted((a, b) => (a.patchSha256 ?? '').localeCompare(b.patchSha256 ?? ''));
  // Those that have no result yet.
  const rows = new Map([...sorted, ...owed].map((row) => [itemOf(row), row]));
  const unmade = new Set(owed.map(itemOf));
  const rowsOf = (keys: string[]): Attempt[] => keys.flatMap((key) => rows.get(key) ?? []);
  const leaveOut = (some: Attempt[], error: unknown): Promise<void> =>
    work.record(some.map((row) => ({ ...withResult(row, asExclusion(error, work)), gradedWith })));

  const base = await packCase(entry.case)
    .then(async (bytes) => ({ bytes, hash: await unlessStopped(server, sendParcel(server, bytes)) }))
    .catch((error: unknown) => leaveOut([...rows.values()], error));
  if (!base) return;
  const described: SharedJobData = {
    version: VERSION,
    resultsId,
    gradedWith,
    grading,
    plan: remoteAgents?.plan,
  };
  const brief = Buffer.from(JSON.stringify(described));
  const notice = { queue: hashOf(brief + entry.id).slice(0, 32), base: base.hash, brief: hashOf(brief) };
  const sync = async (): Promise<void> =>
    remoteAgents?.onSpent(await syncSpending(server, resultsId, remoteAgents.spentUsd()));
  const isProven = about.validation?.gradedWith === gradedWith && !about.validation.problem;
  // So that a problem in an answer is always that worker's own finding.
  if (!isProven) about.validation = undefined;
  let isHeardFrom = false;

  await dispatchAll<JobData, JobAnswer>(server, {
    notice,
    keys: [...rows.keys()],
    room(jobsOut) {
      // One small job goes ahead. It validates the case, and fetches the advisory that all attempts must share.
      if (!isHeardFrom && (!isProven || owed.length > 0)) return jobsOut === 0 ? 1 : 0;
      return owed.length > 0 ? Math.max(ATTEMPTS_A_JOB, remoteAgents?.plan.parallel ?? 0) : PATCHES_A_JOB;
    },
    // A flaky case would pass in some job by luck.
    isWanted: (key) => !about.validation?.problem && !(unmade.has(key) && remoteAgents?.isCapped()),
    async upkeep() {
      await sendParcel(server, base.bytes, base.hash);
      await sendParcel(server, brief);
      await sync();
    },
    async prepare(keys) {
      const handedIn = rowsOf(keys.filter((key) => !unmade.has(key)));
      const files = (await packInputs(out, handedIn)).toString('base64');
      return { about, due: handedIn, owed: rowsOf(keys.filter((key) => unmade.has(key))), files };
    },
    async accept(keys, answer) {
      const files = await unlessStopped(server, fetchParcel(server, answer.files));
      if (!files) return false;
      await keepFiles(work, files);
      await unlessStopped(server, sync());
      // Once a worker has found the case broken, another's luck does not clear it.
      if (!about.validation?.problem) Object.assign(about, withOwnTags(answer.about, about));
      isHeardFrom = true;
      const asked = new Map(keys.map((key) => [keyOf(rows.get(key) as Attempt), key]));
      const wanted = answer.rows.filter((row) => asked.has(keyOf(row)));
      if (wanted.length < keys.length) remoteAgents?.onCap();
      await work.record(wanted);
      for (const row of wanted) rows.delete(asked.get(keyOf(row)) as string);
      await unlessStopped(server, dropParcel(server, answer.files));
      return true;
    },
    async giveUp(keys, reason) {
      await leaveOut(rowsOf(keys), new Error(`on a worker, ${reason}`));
      for (const key of keys) rows.delete(key);
    },
  });
  const problem = about.validation?.problem;
  if (problem) await leaveOut([...rows.values()], new InputError(problem));
}

/** What a worker has learned of a case. Its tags may have changed since an earlier coordinator sent the job. */
const withOwnTags = (learned: CaseWork['about'], own: CaseWork['about']): CaseWork['about'] => {
  const { gates, grader, gradedOn, validation } = learned;
  return { ...own, language: own.language ?? learned.language, gates, grader, gradedOn, validation };
};

export async function openRemote(server: Server, out: string, remoteAgents?: RemoteAgents): Promise<Remote> {
  await prepareStore(benchStore(out));
  const { ino, birthtimeMs } = await stat(out);
  const resultsId = hashOf(`${ino} ${birthtimeMs}`).slice(0, 32);
  const silence = setTimeout(
    () =>
      server.tell(
        'No attempt has come back yet. Each machine that should work needs `patchassay worker --queue`.',
      ),
    PATIENCE_MS,
  ).unref();
  return {
    casesAtOnce: CASES_AT_ONCE,
    gradeCase(work, due, owed) {
      const record: CaseWork['record'] = (rows) => {
        clearTimeout(silence);
        return work.record(rows);
      };
      return gradeApart(server, resultsId, remoteAgents, { ...work, record }, [due, owed]);
    },
  };
}
