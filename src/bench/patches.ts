import { patchFile } from '../store/bench/layout.ts';
import { readIfWhole } from '../store/hashes.ts';
import { writeWhole } from '../store/write-whole.ts';
import { sha256 } from '../workspace/cache.ts';

/** Undefined if the kept patch is missing or damaged. */
export const readPatch = (out: string, hash: string): Promise<Buffer | undefined> =>
  readIfWhole(patchFile(out, hash), hash);

/** Keeps a patch beside the attempts, so that a regrade needs nothing else. Gives its hash. */
export async function keepPatch(out: string, diff: Uint8Array): Promise<string> {
  const hash = sha256(diff);
  if (!(await readPatch(out, hash))) await writeWhole(patchFile(out, hash), diff);
  return hash;
}
