import { statfsSync } from 'node:fs';
import { runProgram, SYSTEM_PATH, walk } from './folders.ts';

const BLOCK_BYTES = 512;
// Charged for every name, so that a flood of empty files counts too.
const LEAST_ENTRY_BYTES = 1024;
const LONGEST_UNMEASURED_MS = 3000;

// Overlayfs keeps these closed, and nothing stays in them.
const OVERLAY_WORK = /^\w+-work$/;

/** `du` goes deeper than a path can name, and in a user namespace it reads folders that we may not. */
async function askDu(folder: string): Promise<number> {
  const script = `exec 2>/dev/null
    [ "$(id -u)" != 0 ] && unshare --map-root-user true && owner='unshare --map-root-user'
    echo $($owner du -s --block-size=1 | cut -f1) $($owner du -s --inodes | cut -f1)`;
  const { stdout } = await runProgram('sh', ['-c', script], { cwd: folder, env: { PATH: SYSTEM_PATH } });
  const [bytes = 0, entries = 0] = stdout.split(' ').map(Number);
  return Math.max(bytes, entries * LEAST_ENTRY_BYTES);
}

export async function diskUse(folder: string): Promise<number> {
  let bytes = 0;
  let isPartial = false;
  const onPassedOver = ({ code }: NodeJS.ErrnoException): void => {
    isPartial ||= code === 'EACCES' || code === 'ENAMETOOLONG';
  };
  const skip = (path: string): boolean => OVERLAY_WORK.test(path);
  for await (const { stats } of walk(folder, { lenient: true, onPassedOver, skip })) {
    bytes += Math.max(Number(stats.blocks) * BLOCK_BYTES, LEAST_ENTRY_BYTES);
  }
  return isPartial ? Math.max(bytes, await askDu(folder)) : bytes;
}

/** Tells when a folder is worth measuring again: its disk has filled by a part of the limit, or some time has passed. */
export function growthSensor(folder: string, limitBytes: number): () => boolean {
  const look = (): { room: number; at: number } => {
    const { bfree, bsize, ffree } = statfsSync(folder);
    return { room: bfree * bsize + ffree * LEAST_ENTRY_BYTES, at: performance.now() };
  };
  let last = look();
  return () => {
    const now = look();
    // Others may free as much as the run takes, so the disk's own figure is not enough.
    if (last.room - now.room < limitBytes / 16 && now.at - last.at < LONGEST_UNMEASURED_MS) return false;
    last = now;
    return true;
  };
}
