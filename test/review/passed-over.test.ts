import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readCriteria } from '../../src/verify/request/criteria.ts';
import { revisionsOf } from '../../src/verify/request/revisions.ts';
import { withScratch } from '../../src/workspace/cache.ts';
import { commit, git } from '../repository/repository.ts';
import { request } from '../repository/request.ts';
import { newFolder, write } from '../support/cases.ts';
import { guardedRepository } from './pull-request.ts';

test("a patch file is judged by the base's case, and the user is told if the checkout has another", async () => {
  const repository = guardedRepository();
  const base = git(repository, 'rev-parse', 'HEAD');
  const caveats = () =>
    withScratch(async (folders) => {
      const patches = [join(repository, 'fix.diff')];
      return (await readCriteria({ repository, base, patches }, revisionsOf({ base }), folders)).caveats;
    });
  commit(repository, { lamp: 'off\n' });
  expect(await caveats()).toEqual([]);
  write(repository, { 'security/hidden/new.sh': ':\n' });
  expect(await caveats()).toEqual([expect.stringContaining('--trust-case')]);
  commit(repository, {});
  expect(await caveats()).toEqual([expect.stringContaining('--trust-case')]);
});

test("the base's tree is listed once for its policy, its case and its source", async () => {
  const repository = guardedRepository();
  const trace = join(newFolder(), 'trace');
  vi.stubEnv('GIT_TRACE', trace);
  onTestFinished(() => void vi.unstubAllEnvs());
  await request(repository, { base: 'HEAD', patches: [{ name: 'fix', diff: '' }] });
  // The second is of our own repository, from which the case is written out.
  expect(readFileSync(trace, 'utf8').match(/git ls-tree/g)).toHaveLength(2);
});
