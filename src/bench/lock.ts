import { once } from 'node:events';
import { access, constants, mkdir, open, stat } from 'node:fs/promises';
import { createServer } from 'node:net';
import { InputError } from '../verdict/input-error.ts';

/** From macOS's fcntl.h. Node has no name for it. */
const O_EXLOCK = 0x20;

type Release = () => Promise<unknown>;

/** An abstract socket on Linux, and on macOS a lock on the folder. Either ends with its process. */
async function lock(folder: string): Promise<Release> {
  if (process.platform !== 'linux') {
    const file = await open(folder, constants.O_RDONLY | constants.O_NONBLOCK | O_EXLOCK);
    return () => file.close();
  }
  const { dev, ino } = await stat(folder);
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(`\0patchassay-bench-${dev}-${ino}`), 'listening');
  return () => once(server.close(), 'close');
}

/** Makes the folder, and keeps other graders out of it. */
export async function withLock<T>(folder: string, work: () => Promise<T>): Promise<T> {
  let release: Release;
  try {
    await mkdir(folder, { recursive: true });
    await access(folder, constants.W_OK);
    release = await lock(folder);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new InputError(
      code === 'EADDRINUSE' || code === 'EAGAIN'
        ? `Another patchassay is grading into ${folder}. Wait for it, or give another --out.`
        : `Cannot write results to ${folder} (${code}). Give --out a folder that you can write.`,
    );
  }
  try {
    return await work();
  } finally {
    await release();
  }
}
