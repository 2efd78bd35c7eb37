// Space that a run takes, and that shows neither in its processes' sizes nor in its folder.

import { closeSync, constants, openSync, readdirSync, readlinkSync, statfsSync, statSync } from 'node:fs';
import { unlessFailing } from './folders.ts';
import { SCRATCH_FOLDERS } from './launcher.ts';

const BLOCK_BYTES = 512;

const unlessGone = <T>(look: () => T[]): T[] => unlessFailing(look) ?? [];

/** The size of the files that these processes hold open, that have no name left, and that were at such a path. */
export function unnamedBytes(pids: number[], path: RegExp): number {
  const files = pids
    .flatMap((pid) => unlessGone(() => readdirSync(`/proc/${pid}/fd`).map((fd) => `/proc/${pid}/fd/${fd}`)))
    .flatMap((link) => unlessGone(() => (path.test(readlinkSync(link)) ? [statSync(link)] : [])))
    .filter(({ nlink }) => nlink === 0);
  const sizes = new Map(files.map(({ dev, ino, blocks }) => [`${dev} ${ino}`, blocks * BLOCK_BYTES]));
  return [...sizes.values()].reduce((sum, size) => sum + size, 0);
}

export interface ScratchMeter {
  bytes(): number;
  close(): void;
}

/** Measures the scratch folders of the sandbox that a process is in. Opened before the command, which could bar the way. */
export function openScratchMeter(pid: number): ScratchMeter {
  const folders = SCRATCH_FOLDERS.flatMap((folder) =>
    unlessGone(() => [openSync(`/proc/${pid}/root${folder}`, constants.O_RDONLY | constants.O_DIRECTORY)]),
  );
  return {
    bytes: () =>
      folders
        .map((fd) => statfsSync(`/proc/self/fd/${fd}`))
        .reduce((sum, { blocks, bfree, bsize }) => sum + (blocks - bfree) * bsize, 0),
    close: () => folders.splice(0).forEach(closeSync),
  };
}
