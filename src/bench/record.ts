import { realpathSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import type { Attempt } from '../store/bench/attempt.ts';
import { manifestFile } from '../store/bench/layout.ts';
import {
  type Intake,
  MANIFEST_FORMAT,
  type Manifest,
  type Setting,
  type SuiteCase,
} from '../store/bench/manifest.ts';
import { writeWhole } from '../store/write-whole.ts';
import type { Entry } from './suite.ts';

export interface News {
  suite: Map<string, Entry>;
  suitePath: string;
  out: string;
  grading: Manifest['grading'];
  intakes: Intake[];
  /** What the predictions tell of themselves. It yields to what a user has ever disclosed. */
  implied: Setting[];
  disclosed: Setting[];
}

/** Results get published, and a path says more of the machine than of the case. */
export function withoutPaths(text: string, { file, case: subject }: Entry): string {
  const folders = [subject?.folder ?? '', dirname(file)].filter(
    (folder) => folder.length > 1 && folder.includes('/'),
  );
  return folders.reduce((rest, folder) => rest.replaceAll(`${folder}/`, `${basename(folder)}/`), text);
}

function describeCase(entry: Entry, old: SuiteCase | undefined): SuiteCase {
  const { id, case: subject } = entry;
  const known = subject && {
    title: subject.title,
    weakness: subject.weakness,
    heldOut: subject.heldOut,
    language: subject.language ?? old?.language,
  };
  // A case that does not load may be a held-out one, and what was known of it stands.
  return { id, heldOut: false, ...old, ...known };
}

function mergeSettings(settings: Setting[]): Setting[] {
  const merged = new Map<string, Setting>();
  for (const setting of settings) {
    const key = JSON.stringify([setting.agent, setting.condition]);
    merged.set(key, { ...merged.get(key), ...setting });
  }
  return [...merged.values()];
}

/** The benchmark's record, with this grading's news. A case that left the suite stays while attempts name it. */
export function updateManifest(old: Manifest | undefined, news: News, attempts: Attempt[]): Manifest {
  const { suite, grading } = news;
  const before = new Map(old?.cases.map((each) => [each.id, each]));
  const attempted = new Set(attempts.map((attempt) => attempt.case));
  const intakes = [...(old?.intakes ?? []), ...news.intakes];
  return {
    version: MANIFEST_FORMAT,
    suite: relative(realpathSync(news.out), news.suitePath),
    cases: [
      ...[...suite.values()].map((entry) => describeCase(entry, before.get(entry.id))),
      ...[...before.values()].filter(({ id }) => !suite.has(id) && attempted.has(id)),
    ],
    settings: mergeSettings([...news.implied, ...(old?.settings ?? []), ...news.disclosed]),
    intakes: [...new Map(intakes.map((intake) => [`${intake.source} ${intake.sha256}`, intake])).values()],
    grading,
  };
}

export const writeManifest = (out: string, manifest: Manifest): Promise<void> =>
  writeWhole(manifestFile(out), `${JSON.stringify(manifest, null, 2)}\n`);
