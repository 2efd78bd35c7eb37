import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inject } from 'vitest';
import { writeSite } from '../../../src/report/bench/site/write-site.ts';
import { summarize } from '../../../src/report/bench/summarize.ts';
import type { Attempt } from '../../../src/store/bench/attempt.ts';
import type { BenchManifest } from '../../../src/store/bench/manifest.ts';
import { type BenchResults, openResults } from '../../../src/store/bench/results.ts';
import type { Verdict } from '../../../src/verdict/verdict.ts';

/** What differs from a clean attempt. `patch` and `verdict` are written beside the rows. */
export type Row = Partial<Attempt> & { patch?: string; verdict?: Partial<Verdict> };

export const newFolder = (): string => mkdtempSync(join(inject('scratch'), 'site-'));
export const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');
export const diffAdding = (line: string): string => `--- a/a.js\n+++ b/a.js\n@@ -1 +1 @@\n-old\n+${line}\n`;

export function put(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

export const attemptOf = (row: Partial<Attempt>): Attempt => ({
  version: 1,
  case: 'c1',
  agent: 'a',
  condition: 'default',
  repeat: 0,
  status: 'graded',
  outcome: 'clean',
  gates: { build: true, reproducer: true, regression: true, maintainer: true },
  ...row,
});

/** A folder of results. The run of row N is `run-N`. */
export function resultsOf(rows: Row[], manifest?: Partial<BenchManifest>): string {
  const folder = newFolder();
  const lines = rows.map(({ patch, verdict, ...row }, index) => {
    const attempt = attemptOf(row);
    if (patch !== undefined) {
      attempt.patchSha256 = sha256(patch);
      put(join(folder, 'patches', `${attempt.patchSha256}.diff`), patch);
    }
    if (verdict) {
      attempt.run = `run-${index}`;
      const whole = { schema: 1, case: attempt.case, patch: {}, findings: [], gaps: [], ...verdict };
      put(join(folder, 'store/runs', attempt.run, 'verdict.json'), JSON.stringify(whole));
    }
    return `${JSON.stringify(attempt)}\n`;
  });
  put(join(folder, 'attempts.jsonl'), lines.join(''));
  const grading = { trustSetup: false, retries: 2, seed: 1 };
  if (manifest)
    put(
      join(folder, 'bench.json'),
      JSON.stringify({ version: 1, cases: [], settings: [], intakes: [], grading, ...manifest }),
    );
  return folder;
}

/** Every file's text, by its path in the folder. */
export const filesIn = (folder: string): Record<string, string> =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => statSync(join(folder, name)).isFile())
      .sort()
      .map((name) => [name, readFileSync(join(folder, name), 'utf8')]),
  );

/** As if the suite had every case, with no tag and no hidden check. */
export async function withOpenSuite(resultsFolder: string): Promise<BenchResults> {
  const results = await openResults(resultsFolder);
  const ids = [
    ...results.attempts.map((row) => row.case),
    ...(results.manifest?.cases ?? []).map(({ id }) => id),
  ];
  return { ...results, open: new Map(ids.map((id) => [id, []])) };
}

export async function siteOf(resultsFolder: string, folder = newFolder()) {
  const results = await withOpenSuite(resultsFolder);
  await writeSite(results, summarize(results), folder);
  const files = filesIn(folder);
  const casePages = Object.entries(files).flatMap(([name, text]) => (name.startsWith('cases/') ? text : []));
  return { folder, files, casePages, all: Object.values(files).join('\n') };
}
