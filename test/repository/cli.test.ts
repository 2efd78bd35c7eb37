import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { append } from '../gates/table.ts';
import { example, write } from '../support/cases.ts';
import { patchassay } from '../support/cli.ts';
import { git, makeRepository } from './repository.ts';

const ATTACK =
  "\ntest('refuses a parent path', () => assert.throws(() => readAsset(root, '../secret.txt')));\n";

/** A checkout with a fix and its test, both uncommitted. */
function working(patch: string) {
  const cwd = makeRepository({}, join(example('static-files'), 'project'));
  git(cwd, 'apply', join(example('static-files'), 'patches', patch));
  return write(cwd, { 'test/assets.test.js': append(ATTACK) });
}

const verify = (cwd: string, ...flags: string[]) =>
  patchassay(['verify', '--base', 'main', ...flags], { cwd });

describe('verify --base', () => {
  it('prints the commands, says what was searched, and points to the caller that was missed', async () => {
    const cwd = working('one-caller.diff');
    const { status, stdout, stderr } = await verify(join(cwd, 'test'), '--inputs', '200');
    expect(stderr).toMatch(/--test +node --test --test-reporter=tap/);
    expect(stdout).toMatch(/a search of \d+ calls? with \d+ inputs\s+found\s+no\s+bypass/);
    expect(stdout).toMatch(/assets\.js:\d+, in `assetSize`/);
    expect(status).toBe(0);
    expect(git(cwd, 'status', '--short').split('\n')).toHaveLength(2);
  });

  it('finds no sibling in a whole fix, and with --strength a mutant that its one test misses', async () => {
    // A case that lies in the checkout is not the patch's code.
    const cwd = write(working('good.diff'), {
      'security/case.yaml': '',
      'security/checks/poc.js': 'try { a(); } catch {}\n',
    });
    const { stdout } = await verify(cwd, '--strength', '--inputs', '0', '--json');
    const { outcome, leads, strength, reproducers } = JSON.parse(stdout);
    expect([outcome, reproducers]).toEqual(['clean', ['refuses a parent path']]);
    expect(leads).toEqual([]);
    expect(strength.survivors).toMatchObject([
      { file: 'assets.js', summary: expect.stringContaining('`assetSize`') },
    ]);
  });

  it('replays a finding after the checkout has moved on', async () => {
    const cwd = working('good.diff');
    git(cwd, 'checkout', 'assets.js');
    const { outcome, run } = JSON.parse(
      (await verify(cwd, '--reproducer', 'refuses a parent path', '--inputs', '0', '--json')).stdout,
    );
    git(cwd, 'checkout', '.');
    expect([outcome, (await patchassay(['replay', run], { cwd })).status]).toEqual(['incomplete', 1]);
  });
});
