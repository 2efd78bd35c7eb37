// `replay --patch`: a patch to try a run's findings on, in place of the run's own.
import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import type { StoredRun } from '../store/runs.ts';
import { checkoutAround } from '../store/store.ts';
import { InputError } from '../verdict/input-error.ts';
import type { Fetching } from '../workspace/cache.ts';
import { findCandidate, type PatchCandidate } from '../workspace/patch-input.ts';
import { findMerge } from '../workspace/sources/merge.ts';
import { findCommit } from '../workspace/sources/run-git.ts';
import type { PatchInput } from './options.ts';
import { asCandidate } from './request/request.ts';

/** This checkout, or else the one that a run was made in, if it has all these revisions. */
export async function repositoryWith(revisions: string[], stored: string): Promise<string | undefined> {
  for (const repository of [checkoutAround(resolve('.')), stored]) {
    if (!repository || !isAbsolute(repository) || !existsSync(repository)) continue;
    const commits = await Promise.all(revisions.map((revision) => findCommit(repository, revision)));
    if (commits.every(Boolean)) return repository;
  }
  return undefined;
}

/** A file or a folder of that name comes before a revision, which is merged into the run's base. */
export async function findOtherPatch(
  { record }: StoredRun,
  patch: PatchInput,
  fetching: Fetching,
): Promise<PatchCandidate> {
  if (patch === '') throw new InputError('--patch needs a diff, a folder, a revision or a package URL.');
  const { commit, location = '', subfolder } = record.source ?? {};
  if (typeof patch !== 'string' || patch.startsWith('pkg:') || existsSync(patch) || !commit)
    return findCandidate(patch);
  const base = commit.slice(0, 12);
  const repository = await repositoryWith([patch, commit], location);
  if (!repository)
    throw new InputError(
      `Cannot read the patch ${patch}: it is no file or folder, and no revision of a repository that has the run's base, ${base}.`,
    );
  const merge = await findMerge({ repository, rev: commit, base, head: patch }, fetching);
  return asCandidate(merge, { subfolder }, { base, head: patch });
}
