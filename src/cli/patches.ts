import { addAbortSignal } from 'node:stream';
import { InputError } from '../verdict/input-error.ts';
import type { PatchInput } from '../verify/options.ts';
import { readPatchStream } from '../workspace/patch-input.ts';

/** The values of `--patch`, with standard input in place of `-`. */
export async function readPatches(names: string[], signal: AbortSignal): Promise<PatchInput[]> {
  if (!names.includes('-')) return names;
  if (names.indexOf('-') !== names.lastIndexOf('-'))
    throw new InputError('`--patch -` can be given only once.');
  const diff = await readPatchStream('The patch on standard input', addAbortSignal(signal, process.stdin));
  return names.map((name) => (name === '-' ? { name: 'stdin', diff } : name));
}
