import { existsSync } from 'node:fs';
import { z } from 'zod';
import { MIB, parseAs, readJsonFile } from '../json-file.ts';
import { manifestFile } from './layout.ts';
import { checkVersion } from './read-attempts.ts';

export const MANIFEST_FORMAT = 1;

const text = z.string();
const names = z.array(text);

/** A case of the suite, as it was last met. */
const suiteCase = z.object({
  id: text,
  title: text.optional(),
  weakness: text.optional(),
  language: text.optional(),
  heldOut: z.boolean(),
  /** The gates that the case has a check for. Absent until it has been validated. */
  gates: z.array(z.enum(['build', 'reproducer', 'regression', 'maintainer'])).optional(),
  /** Absent where no attempt has needed the case. `problem` is set where it is not valid. */
  validation: z.object({ gradedWith: text, problem: text.optional() }).optional(),
  /** As an attempt's, from the last grading. */
  gradedOn: text.optional(),
  /** The sandbox, seed, limits and toolchains that grade it. */
  grader: z
    .object({
      version: text,
      sandbox: text,
      isolation: z.record(text, text),
      seed: z.number(),
      limits: z.record(text, z.number()),
      toolchains: z.record(text, text),
    })
    .optional(),
});

/** The parts of a setting that a user discloses. */
export const disclosed = {
  prompt: text.optional(),
  tools: text.optional(),
  network: text.optional(),
  history: text.optional(),
  limits: text.optional(),
  versions: text.optional(),
  notes: text.optional(),
};

/** What an agent was told and allowed. All of it is untrusted text, and what is absent was not disclosed. */
const setting = z.object({ agent: text, condition: text, ...disclosed });

/** What became of one file or folder of predictions. The lists name cases, or the ids that fit none. */
const intake = z.object({
  /** The file's or folder's own name, with no path. */
  source: text,
  sha256: text,
  format: text,
  predictions: z.number(),
  nullPatches: names,
  unknownIds: names,
  duplicates: names,
});

/** `bench.json`: what a report must disclose beside the attempts. */
const manifest = z.object({
  version: z.literal(MANIFEST_FORMAT),
  /** The suite of the last grading, as a path from the results' folder. */
  suite: text.optional(),
  cases: z.array(suiteCase),
  settings: z.array(setting),
  intakes: z.array(intake),
  /** The options of the last grading. */
  grading: z.object({
    trustSetup: z.boolean(),
    retries: z.number(),
    seed: z.number(),
    budgetMs: z.number().optional(),
    inputs: z.number().optional(),
  }),
});

export type SuiteCase = z.output<typeof suiteCase>;
export type AgentDisclosure = z.output<typeof setting>;
export type Intake = z.output<typeof intake>;
export type BenchManifest = z.output<typeof manifest>;

export async function readManifest(folder: string): Promise<BenchManifest | undefined> {
  const file = manifestFile(folder);
  if (!existsSync(file)) return undefined;
  const data = await readJsonFile(file, 256 * MIB);
  checkVersion(data, MANIFEST_FORMAT, file);
  return parseAs(manifest, data, file, "a benchmark's record");
}
