import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { writeWhole } from './write-whole.ts';

/** `intended/KEY.json`: a person's word that a lead is as it should be. */
export interface Intention {
  version: 1;
  key: string;
  run: string;
  kind: string;
  summary: string;
  reviewer: string;
  note: string | null;
  at: string;
}

export const intentionFile = (store: string, key: string): string => join(store, 'intended', `${key}.json`);

export const saveIntention = (store: string, intention: Intention): Promise<void> =>
  writeWhole(intentionFile(store, intention.key), `${JSON.stringify(intention, null, 2)}\n`);

export async function intendedKeys(store: string): Promise<string[]> {
  const names = await readdir(join(store, 'intended')).catch((): string[] => []);
  return names.flatMap((name) => /^(\w+)\.json$/.exec(name)?.[1] ?? []);
}
