import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { MAX_PATCH_BYTES } from '../../../patch/limits.ts';
import { readBoundedFile } from '../../../store/json-file.ts';
import { InputError } from '../../../verdict/input-error.ts';
import { sha256 } from '../../../workspace/cache.ts';
import { commitOf } from '../../../workspace/sources/revisions.ts';
import { findCommit, repositoryRoot } from '../../../workspace/sources/run-git.ts';
import { diffBetween } from '../../history.ts';
import type { ValidationPlan } from './plan.ts';

/** The base and the patch that a plan was written for. */
export interface Pins {
  repository: string;
  base: string;
  patch: Buffer;
  patchFile?: string;
  /** The plan's refs that no longer name their pinned commits. */
  movedRefs: string[];
}

export async function readPins(plan: ValidationPlan, planFolder: string): Promise<Pins> {
  const locate = (path: string): string => resolve(planFolder, path.replace(/^~(?=\/|$)/, homedir));
  const named = locate(plan.repository);
  const repository = await repositoryRoot(named);
  if (!repository || repository !== realpathSync(named))
    throw new InputError(`The plan's \`repository\` is ${named}, which is not the root of a git repository.`);
  const base = await commitOf(repository, plan.expected_base_commit);
  const head = plan.expected_patched_commit && (await commitOf(repository, plan.expected_patched_commit));

  const movedRefs: string[] = [];
  for (const [ref, commit] of [
    [plan.base_ref, base],
    [plan.patched_ref, head],
  ]) {
    if (ref && commit && (await findCommit(repository, ref)) !== commit) movedRefs.push(ref);
  }
  // Two commits pin their patch better than its digest does, which varies with git's settings.
  if (head) return { repository, base, movedRefs, patch: await diffBetween(repository, base, head) };

  const patchFile = locate(plan.patch_file ?? '');
  const patch = await readBoundedFile(patchFile, MAX_PATCH_BYTES);
  if (sha256(patch) !== plan.expected_patch_sha256)
    throw new InputError(
      `${patchFile} is not the patch that the plan pins in \`expected_patch_sha256\`. Restore it, or update the plan.`,
    );
  return { repository, base, movedRefs, patch, patchFile: realpathSync(patchFile) };
}
