import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Lead } from '../verdict/verdict.ts';
import { hashOf } from './hashes.ts';
import { MIB, parseAs, readJsonFile } from './json-file.ts';

export const CHANGE_FILE = 'change.json';

const changeFormat = z.object({
  version: z.literal(1),
  files: z.array(
    z.object({
      path: z.string(),
      /** `kept` is a file that the patch leaves alone, and that the verdict points into. */
      kind: z.enum(['added', 'modified', 'deleted', 'kept']),
      role: z.enum(['code', 'test', 'other']),
      /** Both are absent for a file that is binary, a link or too large. */
      before: z.string().optional(),
      after: z.string().optional(),
    }),
  ),
});

/** `change.json`: the files as the patch really left them, so that a page can show them after the source has moved on. */
export type StoredChange = z.output<typeof changeFormat>;
export type ChangedText = StoredChange['files'][number];

/** A run whose patch did not apply has none. */
export async function readChange(folder: string): Promise<StoredChange | undefined> {
  const file = join(folder, CHANGE_FILE);
  if (!existsSync(file)) return undefined;
  return parseAs(changeFormat, await readJsonFile(file, 256 * MIB), file, "a run's record of its change");
}

/** The same for a lead in a later run, wherever its line has moved, for as long as the code that it is about is the same. */
export function leadKey(
  { kind, file, line, summary, input }: Lead,
  change: StoredChange | undefined,
): string {
  const text = change?.files.find(({ path }) => path === file)?.after;
  const code = line === undefined ? text : text?.split('\n')[line - 1]?.trim();
  const parts = [kind, file, summary.replace(/:\d+(-\d+)?|\blines? \d+/g, ''), input, code];
  return hashOf(JSON.stringify(parts)).slice(0, 16);
}
