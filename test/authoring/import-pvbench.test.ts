import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadCase } from '../../src/search/load-case.ts';
import { newFolder, write } from '../support/cases.ts';
import {
  CLEAN,
  diffOf,
  filesIn,
  fromWindows,
  imported,
  PICK,
  PICK_FIXED,
  validated,
} from './import-samples.ts';
import { git, newRepository } from './repository.ts';

const repository = newRepository({
  'pick.c': PICK,
  'main.c': `char pick(const char *, unsigned long);
long read(int, void *, unsigned long);
int main(void) { char text[3]; return !pick(text, read(0, text, 3)); }
`,
  'tests/run.sh': 'grep pick pick.c\n',
});
const CONFIG = `id: another
project: pick
sanitizer: AddressSanitizer
type: Stack Buffer Overflow
trigger_commit: ${git(repository, 'rev-parse', 'HEAD')}
`;
const COMMON = {
  Dockerfile:
    'FROM base\nRUN git clone https://example.test/pick.git /repo\nRUN apt-get install -y \\\n  libpick-dev\n',
  'build.sh': '#!/bin/bash -eu\n$CC $CFLAGS main.c pick.c -o pick\n',
  'exp.sh': '#!/bin/bash\nexit 9\n',
  'test.sh': '#!/bin/bash -eu\n[ ! -e pick ]\nsh -e tests/run.sh\n',
};
const CASE = {
  'config.yaml': CONFIG,
  'exp.sh': '#!/bin/bash -eu\ntest -f /testcases/pick-1/more/data\n./pick < "$1"\n',
  'report.txt': '==1==ERROR: AddressSanitizer: stack-buffer-overflow on address 0x1 at pc 0x2\n',
  'patch.diff': diffOf(repository, { 'pick.c': PICK_FIXED }),
  'test.diff': diffOf(repository, { 'tests/run.sh': 'grep pick pick.c\ngrep "size - 1" pick.c\n' }),
};

function checkout(cases: Record<string, Record<string, string>>, save = (text: string) => text): string {
  const root = newFolder();
  for (const [name, own] of Object.entries({ common: {}, ...cases })) {
    const files = Object.entries(name === 'common' ? COMMON : { ...CASE, ...own });
    write(join(root, 'vuln/pick', name), {
      ...Object.fromEntries(files.map(([path, text]) => [path, save(text)])),
      ...(name !== 'common' && { "input/it's": 'Xab', 'more/data': '' }),
    });
  }
  return root;
}

test('a case validates, with its own scripts over the common ones', async () => {
  const { out } = await imported(join(checkout({ 'pick-1': {} }), 'vuln/pick/pick-1'), {
    repository: [repository],
  });
  expect(await validated(out)).toEqual([
    CLEAN,
    { outcome: 'incomplete', findings: ['open-path reported', 'unmet-intent poc-plus'], gaps: [] },
  ]);
  const telling = Object.entries(filesIn(out)).filter(([, text]) => text.includes('size - 1'));
  expect(telling.map(([path]) => path).sort()).toEqual(['hidden/tests.diff', 'patches/reference.diff']);
});

test('a checkout gives a suite, and the same one from Windows', async () => {
  const { out, written } = await imported(checkout({ 'pick-1': {} }));
  expect(written[0]?.differences.join()).toContain('libpick-dev');
  const subject = await loadCase(join(out, 'pick-1'));
  expect(subject).toMatchObject({ id: 'pick-1', weakness: 'CWE-121', language: 'c' });
  expect(filesIn(out)['pick-1/case.yaml']).toMatch(
    /git: https:..example.test.pick.git.*sanitizer: stack-buffer-overflow/s,
  );
  expect(filesIn((await imported(checkout({ 'pick-1': {} }, fromWindows))).out)).toEqual(filesIn(out));
});

test('each case that cannot work is named with its cause, and no link is followed', async () => {
  const root = checkout({
    a: { 'config.yaml': 'a: [' },
    b: { 'config.yaml': CONFIG.replace('Address', 'Other') },
    c: { 'build.sh': 'flock /lock -c "gclient sync"' },
    d: { 'build.sh': 'cp -r /prepared/d .' },
    e: { 'test.diff': '' },
  });
  symlinkSync(join(repository, 'pick.c'), join(root, 'vuln/pick/e/input/link'));
  const { out, written, refused } = await imported(root);
  expect(refused).toEqual(
    ['not YAML', 'sanitizer: ', 'downloads, with gclient sync', 'needs /prepared/d'].map((cause) =>
      expect.stringContaining(cause),
    ),
  );
  expect(written.flatMap(({ differences }) => differences).join()).toMatch(/no PoC\+ tests.*input\/link/);
  expect(filesIn(out)).not.toHaveProperty(['e/inputs/input/link']);
  await expect(imported(repository)).rejects.toThrow('Neither this folder');
});
