import { closeSync, constants, openSync, readdirSync } from 'node:fs';

const MOST_ENTRIES = 200;
const OPEN_FOLDER = constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW;

/**
 * Visits all of a small folder, children first and itself last, for less than it costs to start `rm` or `chown`.
 * False means that it gave up part way, at a large tree or at any error, and leaves the job to such a program.
 */
export function visitIfSmall(root: string, visit: (path: Buffer, isFolder: boolean) => void): boolean {
  let room = MOST_ENTRIES;
  const descend = (folder: Buffer): void => {
    const descriptor = openSync(folder, OPEN_FOLDER);
    try {
      // Named through the open folder, so that a link put in its place meanwhile leads nowhere.
      const prefix = Buffer.from(`/proc/self/fd/${descriptor}/`);
      const entries = readdirSync(prefix, { encoding: 'buffer', withFileTypes: true });
      room -= entries.length;
      if (room < 0) throw new RangeError('too many entries');
      for (const entry of entries) {
        const path = Buffer.concat([prefix, entry.name]);
        if (entry.isDirectory()) descend(path);
        else visit(path, false);
      }
    } finally {
      closeSync(descriptor);
    }
    visit(folder, true);
  };
  try {
    descend(Buffer.from(root));
    return true;
  } catch {
    return false;
  }
}
