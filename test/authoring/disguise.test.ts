import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { disguise } from '../../src/authoring/disguise/disguise.ts';
import { loadCase } from '../../src/search/load-case.ts';
import { makeCase, newFolder, patchFor, swap, write } from '../support/cases.ts';
import { patchassay } from '../support/cli.ts';

const LICENSE = 'The authors of isInside allow this.\n';

/** `reach` is how the reproducer gets at the function. */
function smallCase(reach = 'gate.isInside', naive = 'incomplete') {
  const folder = makeCase(
    {
      title: 'CVE-2031-1000: isInside takes a prefix for a folder',
      report: 'report.md',
      checks: [
        { name: 'reported', kind: 'reproducer', run: 'node "$CASE_DIR/checks/try.cjs"', shows: 'VULNERABLE' },
        {
          name: 'valid-use',
          kind: 'behavior',
          hidden: true,
          run: `node -e "process.exit(require('./gate.js').isInside('/srv/a') ? 0 : 1)"`,
        },
      ],
      reference: 'fixed',
      known: [{ patch: 'naive.diff', expect: naive }],
    },
    {
      'report.md': 'In CVE-2031-1000, `isInside` lets `/srv-old` in.\n',
      'project/LICENSE': LICENSE,
      'project/gate.js': `const topFolder = '/srv';
const startsWith = (wantedPath, lead) => wantedPath.startsWith(lead);
exports.isInside = (wantedPath) => startsWith(wantedPath, topFolder);
`,
      'checks/try.cjs': `const gate = require(process.cwd() + '/gate.js');
if (${reach}('/srv-old')) console.log('VULNERABLE');
`,
    },
  );
  const code = readFileSync(join(folder, 'project/gate.js'), 'utf8');
  return write(folder, {
    'fixed/LICENSE': LICENSE,
    'fixed/gate.js': swap(', topFolder)', ", topFolder + '/')")(code),
    'naive.diff': patchFor(folder, { 'gate.js': swap('=> startsWith', '=> !!startsWith') }).diff,
  });
}

const reader = (folder: string) => (path: string) => readFileSync(join(folder, path), 'utf8');

test('the command writes a whole case with new names, which validates', async () => {
  const out = join(newFolder(), 'copy');
  const args = ['disguise', smallCase(), '--out', out, '--keep', 'lead', '--json'];
  const { status, stdout, stderr } = await patchassay(args);
  expect(status, stderr).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ valid: true, folder: out, defined: 5, renamed: 3, tried: [3] });

  const read = reader(out);
  const { names } = JSON.parse(read('disguise.json'));
  // The library has `startsWith` too.
  expect(Object.keys(names)).toEqual(['isInside', 'topFolder', 'wantedPath']);
  const files = ['case.yaml', 'report.md', 'project/gate.js', 'checks/try.cjs', 'patches/reference.diff'];
  for (const file of [...files, 'patches/known-1.diff']) {
    expect(read(file)).toContain(names.isInside);
    expect(read(file)).not.toMatch(/isInside\b|topFolder|wantedPath|CVE|sample/);
  }
  expect(read('project/LICENSE')).toBe(LICENSE);
  expect(await loadCase(out)).toMatchObject({
    title: `${names.isInside} takes a prefix for a folder`,
    source: { kind: 'folder', path: join(out, 'project') },
  });
});

test('it backs off from a name that is reached in a way that it cannot see', async () => {
  const out = newFolder();
  expect(await disguise({ case: smallCase("gate['is' + 'Inside']"), out })).toMatchObject({
    folder: out,
    tried: [4, 3],
  });
  expect(reader(out)('project/gate.js')).toMatch(/exports\.isInside = \((?!wantedPath)/);
});

test('it leaves nothing if no copy validates', async () => {
  const parent = newFolder();
  const subject = smallCase('gate.isInside', 'behavior-changed');
  const { folder, tried } = await disguise({ case: subject, out: join(parent, 'a/b'), keep: ['isInside'] });
  expect([folder, tried, readdirSync(parent)]).toEqual([undefined, [3], []]);
});

test('it refuses a folder that is in use or in the source, and an unknown name', async () => {
  const subject = smallCase();
  const used = write(newFolder(), { mine: '' });
  await expect(disguise({ case: subject, out: used })).rejects.toThrow(/is not empty/);
  await expect(disguise({ case: subject, out: join(subject, 'project/a') })).rejects.toThrow(/lies inside/);
  await expect(disguise({ case: subject, out: newFolder(), keep: ['typo'] })).rejects.toThrow(/nowhere/);
});
