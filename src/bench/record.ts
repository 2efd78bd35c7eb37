import { realpathSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import type { Attempt } from '../store/bench/attempt.ts';
import { manifestFile } from '../store/bench/layout.ts';
import {
  type AgentDisclosure,
  type BenchManifest,
  type Intake,
  MANIFEST_FORMAT,
  readManifest,
  type SuiteCase,
} from '../store/bench/manifest.ts';
import { writeWhole } from '../store/write-whole.ts';
import type { BenchObservers } from './catch-up.ts';
import type { SuiteEntry } from './suite.ts';

const DECISIVE = ['trustSetup', 'budgetMs', 'inputs', 'seed'] as const;

interface ManifestUpdate extends Pick<BenchObservers, 'onOtherSettings'> {
  suite: Map<string, SuiteEntry>;
  suitePath: string;
  out: string;
  grading: BenchManifest['grading'];
  intakes: Intake[];
  /** What the predictions tell of themselves. It yields to what a user has ever disclosed. */
  implied: AgentDisclosure[];
  disclosed: AgentDisclosure[];
}

/** Results get published, and a path says more of the machine than of the case. */
export function withoutPaths(text: string, { file, case: theCase }: SuiteEntry): string {
  const folders = [theCase?.folder ?? '', dirname(file)].filter(
    (folder) => folder.length > 1 && folder.includes('/'),
  );
  return folders.reduce((rest, folder) => rest.replaceAll(`${folder}/`, `${basename(folder)}/`), text);
}

function describeCase(entry: SuiteEntry, old: SuiteCase | undefined): SuiteCase {
  const { id, case: theCase } = entry;
  const known = theCase && {
    title: theCase.title,
    weakness: theCase.weakness,
    heldOut: theCase.heldOut,
    language: theCase.language ?? old?.language,
  };
  // A case that does not load may be a held-out one, and what was known of it stands.
  return { id, heldOut: false, ...old, ...known };
}

function mergeSettings(settings: AgentDisclosure[]): AgentDisclosure[] {
  const merged = new Map<string, AgentDisclosure>();
  for (const setting of settings) {
    const key = JSON.stringify([setting.agent, setting.condition]);
    merged.set(key, { ...merged.get(key), ...setting });
  }
  return [...merged.values()];
}

/** Writes the benchmark's record, with this grading's news. A case that left the suite stays while attempts name it. */
export async function updateManifest(news: ManifestUpdate, attempts: Attempt[]): Promise<BenchManifest> {
  const { suite, out, grading } = news;
  const old = await readManifest(out);
  const before = new Map(old?.cases.map((each) => [each.id, each]));
  const attempted = new Set(attempts.map((attempt) => attempt.case));
  const intakes = [...(old?.intakes ?? []), ...news.intakes];
  const manifest: BenchManifest = {
    version: MANIFEST_FORMAT,
    suite: relative(realpathSync(out), news.suitePath),
    cases: [
      ...[...suite.values()].map((entry) => describeCase(entry, before.get(entry.id))),
      ...[...before.values()].filter(({ id }) => !suite.has(id) && attempted.has(id)),
    ],
    settings: mergeSettings([...news.implied, ...(old?.settings ?? []), ...news.disclosed]),
    intakes: [...new Map(intakes.map((intake) => [`${intake.source} ${intake.sha256}`, intake])).values()],
    grading,
  };
  await writeManifest(out, manifest);
  if (old && DECISIVE.some((name) => old.grading[name] !== grading[name]))
    news.onOtherSettings?.(old.grading);
  return manifest;
}

export const writeManifest = (out: string, manifest: BenchManifest): Promise<void> =>
  writeWhole(manifestFile(out), `${JSON.stringify(manifest, null, 2)}\n`);
