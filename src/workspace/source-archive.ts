import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, utimes } from 'node:fs/promises';
import { runSystemProgram } from '../sandbox/folders.ts';
import { InputError } from '../verdict/input-error.ts';
import type { Snapshot } from './snapshot.ts';

/** The archive is named for its content, so one serves every run of that source. */
export async function archiveSource(source: Snapshot, archive: string): Promise<void> {
  // Its time keeps `prune` from removing it before the run that needs it is stored.
  if (existsSync(archive)) return utimes(archive, new Date(), new Date()).catch(() => {});
  const draft = `${archive}.${randomUUID()}`;
  await runSystemProgram('tar', '--create', '--gzip', '--file', draft, '--directory', source.folder, '.');
  await rename(draft, archive);
}

export async function unpackSource(archive: string, folder: string): Promise<void> {
  await mkdir(folder);
  await runSystemProgram(
    'tar',
    '--extract',
    '--no-same-owner',
    '--file',
    archive,
    '--directory',
    folder,
  ).catch(() => {
    throw new InputError(`Cannot unpack the run's source from ${archive}: it is missing or damaged.`);
  });
}
