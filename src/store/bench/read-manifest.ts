import { existsSync } from 'node:fs';
import { z } from 'zod';
import { MIB, parseAs, readJsonFile } from '../json-file.ts';
import { manifestFile } from './layout.ts';
import { type BenchManifest, MANIFEST_FORMAT } from './manifest.ts';
import { checkVersion } from './read-attempts.ts';

const text = z.string();
const names = z.array(text);

const suiteCase = z.object({
  id: text,
  title: text.optional(),
  weakness: text.optional(),
  language: text.optional(),
  heldOut: z.boolean(),
  gates: z.array(z.enum(['build', 'reproducer', 'regression', 'maintainer'])).optional(),
  validation: z.object({ gradedWith: text, problem: text.optional() }).optional(),
  gradedOn: text.optional(),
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

const manifest = z.object({
  version: z.literal(MANIFEST_FORMAT),
  suite: text.optional(),
  cases: z.array(suiteCase),
  settings: z.array(z.object({ agent: text, condition: text, ...disclosed })),
  intakes: z.array(
    z.object({
      source: text,
      sha256: text,
      format: text,
      predictions: z.number(),
      nullPatches: names,
      unknownIds: names,
      duplicates: names,
    }),
  ),
  grading: z.object({
    trustSetup: z.boolean(),
    retries: z.number(),
    seed: z.number(),
    budgetMs: z.number().optional(),
    inputs: z.number().optional(),
  }),
});

export async function readManifest(folder: string): Promise<BenchManifest | undefined> {
  const file = manifestFile(folder);
  if (!existsSync(file)) return undefined;
  const data = await readJsonFile(file, 256 * MIB);
  checkVersion(data, MANIFEST_FORMAT, file);
  return parseAs(manifest, data, file, "a benchmark's record");
}
