import { chmodSync, existsSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { copyIfSmall } from '../../src/sandbox/bubblewrap/own-etc.ts';
import { newFolder, write } from '../support/cases.ts';

function settings(modes: Record<string, number> = {}) {
  const source = write(newFolder(), { 'inner/file': 'text' });
  for (const [path, mode] of Object.entries({ '.': 0o755, inner: 0o755, 'inner/file': 0o644, ...modes }))
    chmodSync(join(source, path), mode);
  return { source, copy: join(newFolder(), 'copy') };
}

it('copies a small, public folder, and follows no link in it', () => {
  const { source, copy } = settings();
  const elsewhere = join(write(newFolder(), { note: '' }), 'note');
  symlinkSync(elsewhere, join(source, 'link'));
  expect(copyIfSmall(source, copy)).toBe(true);
  expect(readFileSync(join(copy, 'inner/file'), 'utf8')).toBe('text');
  expect(readlinkSync(join(copy, 'link'))).toBe(elsewhere);
});

it.each<Record<string, number>>([{ 'inner/file': 0o640 }, { inner: 0o750 }])(
  'copies nothing of a folder with a part that is not public: %j',
  (modes) => {
    const { source, copy } = settings(modes);
    expect([copyIfSmall(source, copy), existsSync(copy)]).toEqual([false, false]);
  },
);
