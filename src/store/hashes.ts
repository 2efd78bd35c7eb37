import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { InputError } from '../verdict/input-error.ts';

export const hashOf = (data: string | Uint8Array): string => createHash('sha256').update(data).digest('hex');

/** The file's bytes, if they have this hash. A file that cannot be read counts as empty. */
export async function readIfWhole(file: string, sha256: string): Promise<Buffer | undefined> {
  const bytes = await readFile(file).catch(() => Buffer.alloc(0));
  return hashOf(bytes) === sha256 ? bytes : undefined;
}

export const describeDamage = (file: string): string =>
  `${file} is missing or damaged: it does not have the hash that it was stored with.`;

export async function readWhole(file: string, sha256: string): Promise<Buffer> {
  const bytes = await readIfWhole(file, sha256);
  if (!bytes) throw new InputError(describeDamage(file));
  return bytes;
}
