// What goes to a worker with a job, and what comes back.
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Case } from '../../case/case.ts';
import type { Attempt } from '../../store/bench/attempt.ts';
import { advisoryFolder, benchStore, patchFile } from '../../store/bench/layout.ts';
import type { BenchManifest, SuiteCase } from '../../store/bench/manifest.ts';
import type { RunRecord } from '../../store/runs.ts';
import { withScratch } from '../../workspace/cache.ts';
import type { CaseWork } from '../grade-case.ts';
import type { BenchPlan } from '../run/read-plan.ts';
import { pack, unpack } from './archive.ts';

/** What all the jobs at one case share. It is read only by the release that wrote it. */
export interface SharedJobData {
  version: string;
  /** Tells one folder of results from another. */
  resultsId: string;
  gradedWith: string;
  grading: BenchManifest['grading'];
  /** Where agents have attempts to make. It names keys, and holds none. */
  plan?: BenchPlan;
}

export interface JobData {
  about: SuiteCase;
  due: Attempt[];
  owed: Attempt[];
  /** The patches and the advisories, as they lie in the folder of results: packed, in base64. */
  files: string;
}

export interface JobAnswer {
  about: SuiteCase;
  /** It lacks the attempts that the cap on spending left unmade. */
  rows: Attempt[];
  /** The parcel with the runs, traces and patches. */
  files: string;
}

const KEPT = ['patches', 'advisories', 'store/sources', 'store/runs', 'store/attempts'];

export function packInputs(out: string, rows: Attempt[]): Promise<Buffer> {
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
export async function keepFiles({ out, entry }: CaseWork, bytes: Buffer): Promise<void> {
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
