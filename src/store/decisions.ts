import { randomBytes } from 'node:crypto';
import { link, mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { DECISIONS } from '../verdict/decision.ts';
import { parseAs, readJsonFile } from './json-file.ts';
import { writeWhole } from './write-whole.ts';

const decisionFormat = z.object({
  version: z.literal(1, { error: 'this patchassay reads only version 1. Upgrade it' }),
  run: z.string(),
  /** Of the patch that the reviewer saw. */
  patchSha256: z.string(),
  decision: z.enum(DECISIONS),
  reviewer: z.string(),
  note: z.string().nullable(),
  /** What would block a release. */
  blockers: z.array(z.string()),
  /** Who wrote the patch, where the run lacks that or has it wrong. */
  author: z.string().nullable(),
  at: z.string(),
});

export type Decision = z.output<typeof decisionFormat>;

export const decisionFolder = (store: string, run: string): string => join(store, 'decisions', run);

export const decidedRuns = (store: string): Promise<string[]> =>
  readdir(join(store, 'decisions')).catch(() => []);

async function numbersIn(folder: string): Promise<number[]> {
  const names = await readdir(folder).catch((): string[] => []);
  return names
    .filter((name) => /^\d+\.json$/.test(name))
    .map((name) => Number.parseInt(name, 10))
    .sort((a, b) => a - b);
}

/** A link takes the next number whole or fails, so two writers lose nothing, and no clock decides their order. */
export async function appendDecision(store: string, decision: Decision): Promise<void> {
  const folder = decisionFolder(store, decision.run);
  const draft = join(folder, `draft-${randomBytes(6).toString('hex')}`);
  await mkdir(folder, { recursive: true });
  await writeFile(draft, `${JSON.stringify(decision, null, 2)}\n`, { flush: true });
  try {
    for (let number = ((await numbersIn(folder)).at(-1) ?? 0) + 1; ; number++) {
      try {
        return await link(draft, join(folder, `${number}.json`));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      }
    }
  } finally {
    await rm(draft);
  }
}

/** The decisions on one run that were made of this very patch, the latest last. */
export async function readDecisions(store: string, run: string, patchSha256: string): Promise<Decision[]> {
  const folder = decisionFolder(store, run);
  const decisions: Decision[] = [];
  for (const number of await numbersIn(folder)) {
    const file = join(folder, `${number}.json`);
    decisions.push(parseAs(decisionFormat, await readJsonFile(file), file, 'a decision'));
  }
  return decisions.filter((decision) => decision.patchSha256 === patchSha256);
}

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

export const saveIntention = (store: string, intention: Intention): Promise<void> =>
  writeWhole(join(store, 'intended', `${intention.key}.json`), `${JSON.stringify(intention, null, 2)}\n`);

export async function intendedKeys(store: string): Promise<string[]> {
  const names = await readdir(join(store, 'intended')).catch((): string[] => []);
  return names.flatMap((name) => /^(\w+)\.json$/.exec(name)?.[1] ?? []);
}
