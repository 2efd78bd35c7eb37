import { existsSync } from 'node:fs';
import { patchFile } from '../store/bench/layout.ts';
import { writeWhole } from '../store/write-whole.ts';
import { sha256 } from '../workspace/cache.ts';

/** Keeps a patch beside the attempts, so that a regrade needs nothing else. Gives its hash. */
export async function keepPatch(out: string, diff: Uint8Array): Promise<string> {
  const hash = sha256(diff);
  if (!existsSync(patchFile(out, hash))) await writeWhole(patchFile(out, hash), diff);
  return hash;
}
