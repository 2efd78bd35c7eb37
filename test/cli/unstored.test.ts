import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { verify } from '../../src/index.ts';
import { openRun } from '../../src/store/runs.ts';
import { sourceArchive } from '../../src/store/store.ts';
import { replay } from '../../src/verify/replay.ts';
import { newFolder, write } from '../support/cases.ts';
import { MAIN, patchassay, run } from '../support/cli.ts';
import { longTest } from '../support/long.ts';
import { toyCase } from '../support/toy.ts';

const unwritable = (): string => join(write(newFolder(), { file: '' }), 'file/store');

test('a verdict that cannot be stored is printed and reported, with no replay command', async () => {
  const [cwd, reports] = [toyCase(), newFolder()];
  const formats = ['html', 'markdown', 'sarif', 'junit'];
  const flags = formats.flatMap((format) => [`--${format}`, join(reports, format)]);
  const { status, stdout } = await patchassay(['verify', '.', '--patch', 'naive.diff', ...flags], {
    cwd,
    env: { PATCHASSAY_STORE: unwritable() },
  });
  expect([status, stdout]).toEqual([1, expect.stringMatching(/INCOMPLETE.*was not stored/s)]);
  const texts = formats.map((format) => readFileSync(join(reports, format), 'utf8'));
  for (const text of [stdout, ...texts]) expect(text).not.toMatch(/patchassay replay|\.log\b|Stored in/);
  for (const text of texts.slice(0, 2)) expect(text).toMatch(/^(?=.*was not stored)(?=.*still open)/s);
});

test('a right patch stays clean with no store', async () => {
  const folder = toyCase();
  const verdicts = await verify({ case: folder, patches: [join(folder, 'good.diff')], store: unwritable() });
  expect(verdicts).toMatchObject([{ outcome: 'clean', notStored: expect.stringContaining('ENOTDIR') }]);
});

longTest(
  'an archive that does not fit on the disk leaves nothing behind, and the next run is stored',
  async () => {
    const [cwd, disk] = [toyCase({}, { 'project/noise': randomBytes(300_000).toString('hex') }), newFolder()];
    // Only root keeps its own identity in a mount namespace.
    const own = process.getuid?.() === 0 ? [] : ['--map-current-user', '--keep-caps'];
    const script = `mount -t tmpfs -o size=128k none "$PATCHASSAY_STORE" || exit 9
    setpriv --ambient-caps=-all "$@"; echo $?; find "$PATCHASSAY_STORE" -name '*.tar.gz*'`;
    const command = [
      process.execPath,
      MAIN,
      'verify',
      '.',
      '--json',
      '--patch',
      'naive.diff',
      '--patch',
      'good.diff',
    ];
    const { stdout, stderr } = await run(
      'unshare',
      [...own, '--mount', 'sh', '-c', script, 'sh', ...command],
      {
        cwd,
        env: { PATCHASSAY_STORE: disk },
      },
    );
    const [naive, good, ...rest] = stdout.trimEnd().split('\n');
    expect([stderr, rest]).toEqual([expect.stringContaining('was not stored'), ['1']]);
    expect(JSON.parse(naive)).toMatchObject({ outcome: 'incomplete', findings: [{ replay: '' }] });
    expect(JSON.parse(good)).not.toHaveProperty('notStored');
  },
);

test('a replay names a damaged patch, case or archive, and the next run makes the archive again', async () => {
  const [folder, store] = [toyCase({}, { 'checks/a.sh': 'true # a\n' }), newFolder()];
  const again = () => verify({ case: folder, patches: [join(folder, 'naive.diff')], store });
  await again();
  const stored = await openRun(store, 'last');
  for (const name of ['patch.diff', 'case/case.yaml', 'case/checks/a.sh']) {
    const file = join(stored.folder, name);
    const bytes = readFileSync(file);
    truncateSync(file, bytes.length - 2);
    await expect(replay(stored, { store })).rejects.toThrow(`${file} is missing or damaged`);
    writeFileSync(file, bytes);
  }
  truncateSync(sourceArchive(store, stored.record.source.sha256), 40);
  await expect(replay(stored, { store })).rejects.toThrow('missing or damaged');
  await again();
  expect(await replay(stored, { store })).toMatchObject([{ showsAgain: true }]);
  expect(readdirSync(join(store, 'sources'))).toHaveLength(1);
});
