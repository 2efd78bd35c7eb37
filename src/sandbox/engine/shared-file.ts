import { randomUUID } from 'node:crypto';
import { closeSync, fchownSync, fstatSync, openSync, readSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { UNPRIVILEGED_ID } from '../run-on-layer.ts';
import type { Mount } from '../sandbox.ts';

/** A plain file that a container writes and we read. A pipe or socket would not cross into an engine's virtual machine. */
export interface SharedFile extends Mount {
  size(): number;
  /** What has been added since the last call, up to this many bytes in all. */
  readMore(mostBytes: number): Buffer;
  remove(): void;
}

export function openSharedFile(folder: string, asRoot: boolean, target: string): SharedFile {
  const source = join(folder, `shared-${randomUUID()}`);
  const file = openSync(source, 'wx+', 0o600);
  if (asRoot) fchownSync(file, UNPRIVILEGED_ID, UNPRIVILEGED_ID);
  let offset = 0;
  const size = (): number => fstatSync(file).size;
  return {
    source,
    target,
    size,
    readMore(mostBytes) {
      const data = Buffer.alloc(Math.max(0, Math.min(size(), mostBytes) - offset));
      const length = readSync(file, data, 0, data.length, offset);
      offset += length;
      return data.subarray(0, length);
    },
    remove() {
      closeSync(file);
      rmSync(source);
    },
  };
}
