import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { type GradeOptions, grade } from '../../src/bench/grade.ts';
import type { Attempt } from '../../src/store/bench/attempt.ts';
import { type Files, newFolder, write } from '../support/cases.ts';
import { jsonLines } from '../support/cli.ts';
import { toyCase } from '../support/toy.ts';

export const doorTo = (text: string) => `--- a/door\n+++ b/door\n@@ -1 +1 @@\n-open\n+${text}\n`;
export const GOOD = doorTo('shut');
export const NAIVE = doorTo('still open');

const known = [
  { patch: 'good.diff', expect: 'clean' },
  { patch: 'naive.diff', expect: 'incomplete' },
];

/** A case that validates. */
export const doorCase = (fields: object = {}, files: Files = {}) =>
  toyCase({ id: 'door', known, ...fields }, files);

export function suiteOf(...cases: string[]) {
  const suite = newFolder();
  for (const [index, folder] of cases.entries()) symlinkSync(folder, join(suite, String(index)));
  return suite;
}

export const fileOf = (text: string, name = 'preds.jsonl') =>
  join(write(newFolder(), { [name]: text }), name);
export const linesOf = (...rows: unknown[]) => fileOf(rows.map((row) => `${JSON.stringify(row)}\n`).join(''));

export const sweRow = (id: string, patch: string | null, agent = 'm') => ({
  instance_id: id,
  model_name_or_path: agent,
  model_patch: patch,
});

/** One prediction for `door` by each agent. */
export const byAgent = (patches: Record<string, string | null>) => [
  linesOf(...Object.entries(patches).map(([agent, patch]) => sweRow('door', patch, agent))),
];

export const gradeInto = (out: string, suite: string, options: Partial<GradeOptions> = {}, retries = 0) =>
  grade({ suite, out, predictions: [], grading: { trustSetup: false, retries, seed: 1 }, ...options });

export const rowsIn = (out: string, name = 'attempts.jsonl'): Attempt[] =>
  jsonLines(readFileSync(join(out, name), 'utf8'));
export const manifestIn = (out: string) => JSON.parse(readFileSync(join(out, 'bench.json'), 'utf8'));

export const resultsIn = (out: string) =>
  rowsIn(out).map(({ agent, status, outcome }) => `${agent} ${outcome ?? status}`);
