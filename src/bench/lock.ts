import { once } from 'node:events';
import { access, constants, mkdir, stat } from 'node:fs/promises';
import { createServer } from 'node:net';
import { InputError } from '../verdict/input-error.ts';

/** Makes the folder, and keeps other graders out of it. The lock is an abstract socket, which ends with its process. */
export async function withLock<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const server = createServer((socket) => socket.destroy());
  try {
    await mkdir(folder, { recursive: true });
    await access(folder, constants.W_OK);
    const { dev, ino } = await stat(folder);
    await once(server.listen(`\0patchassay-bench-${dev}-${ino}`), 'listening');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new InputError(
      code === 'EADDRINUSE'
        ? `Another patchassay is grading into ${folder}. Wait for it, or give another --out.`
        : `Cannot write results to ${folder} (${code}). Give --out a folder that you can write.`,
    );
  }
  try {
    return await work();
  } finally {
    await once(server.close(), 'close');
  }
}
