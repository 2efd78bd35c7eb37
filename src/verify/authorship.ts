import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import type { RunRecord } from '../store/runs.ts';
import { checkoutAround } from '../store/store.ts';
import type { PatchCandidate } from '../workspace/patch-input.ts';
import type { Origin } from '../workspace/sources/source.ts';

/** Who wrote a patch and which commit it is, as far as the patch itself says. */
export function authorship(
  candidate: PatchCandidate,
  diff: Uint8Array | undefined,
): Pick<RunRecord, 'author' | 'head' | 'mergedFiles'> {
  const commit = 'tree' in candidate ? candidate.commit : undefined;
  if (commit) {
    const { id, author, mergedFiles } = commit;
    return { head: id, author, ...(mergedFiles.length > 0 && { mergedFiles }) };
  }
  const start = Buffer.from(diff?.subarray(0, 1000) ?? []).toString();
  return {
    author: /^(?:From|commit) [\da-f]{40}.*\r?\n(?:From|Author): "?([^<"\r\n]+?)"? </.exec(start)?.[1],
  };
}

/** Where the source lies in its repository. A code host needs paths from the root. */
export function subfolderOf(origin: Origin): string | undefined {
  if (origin.kind !== 'folder') return origin.subfolder || undefined;
  const folder = realpathSync(origin.path);
  return relative(checkoutAround(folder) ?? folder, folder) || undefined;
}
