import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compare } from '../../../src/report/bench/compare/compare.ts';
import { summarize } from '../../../src/report/bench/summarize.ts';
import { openResults } from '../../../src/store/bench/results.ts';
import { put, resultsOf, siteOf } from '../site/results.ts';
import { jsonl, sweep } from './rows.ts';

test.each([
  ['waiting.jsonl', 'have no result yet'],
  ['regraded.jsonl', 'about to be replaced'],
])('%s shows in the report, the comparison and the site', async (name, effect) => {
  const folder = resultsOf([{ agent: 'a' }, { agent: 'b' }]);
  const unfinished = { code: 'unfinished-grading', summary: expect.stringContaining(effect) };
  expect(summarize(await openResults(folder)).warnings).not.toContainEqual(unfinished);

  put(join(folder, name), jsonl(sweep(1, 1)));
  const source = { path: folder, results: await openResults(folder) };
  expect(summarize(source.results).warnings[0]).toEqual(unfinished);
  expect(compare({ a: source, b: source }).warnings).toEqual([unfinished]);
  expect((await siteOf(folder)).files['index.html']).toContain(effect);

  put(join(folder, 'other.jsonl'), jsonl(sweep(1, 1)));
  expect(summarize(await openResults(join(folder, 'other.jsonl'))).warnings).not.toContainEqual(unfinished);
});
