import { spawnSync } from 'node:child_process';
import { constants, type FileHandle, mkdir, open } from 'node:fs/promises';
import { join } from 'node:path';
import { SYSTEM_PATH } from '../sandbox/folders.ts';
import { InputError } from '../verdict/input-error.ts';

/** From macOS's fcntl.h. Node has no name for it. */
const O_EXLOCK = 0x20;

/** The file system's own lock, so that it holds across containers and ends with its process. */
async function lock(path: string): Promise<FileHandle> {
  const flags = constants.O_RDWR | constants.O_CREAT;
  if (process.platform !== 'linux') return open(path, flags | constants.O_NONBLOCK | O_EXLOCK);
  const file = await open(path, flags);
  // The lock belongs to the open file, so it outlives `flock`.
  const { status, error } = spawnSync('flock', ['-n', '0'], {
    stdio: [file.fd, 'ignore', 'ignore'],
    env: { PATH: `${SYSTEM_PATH}:${process.env.PATH}` },
  });
  if (status === 0) return file;
  await file.close();
  if (error) throw new InputError('`flock` is needed to lock the results. Install util-linux.');
  throw Object.assign(new Error(), { code: status === 1 ? 'EAGAIN' : 'it cannot be locked' });
}

/** Makes the folder, and keeps other graders out of it. */
export async function withLock<T>(folder: string, work: () => Promise<T>): Promise<T> {
  let file: FileHandle;
  try {
    await mkdir(folder, { recursive: true });
    file = await lock(join(folder, '.lock'));
  } catch (error) {
    if (error instanceof InputError) throw error;
    const { code } = error as NodeJS.ErrnoException;
    throw new InputError(
      code === 'EAGAIN'
        ? `Another patchassay is grading into ${folder}. Wait for it, or give another --out.`
        : `Cannot write results to ${folder} (${code}). Give --out a folder that you can write.`,
    );
  }
  try {
    return await work();
  } finally {
    await file.close();
  }
}
