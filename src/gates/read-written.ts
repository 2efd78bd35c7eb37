import { readFile } from 'node:fs/promises';
import type { Write } from '../sandbox/sandbox.ts';

/** The text of the files that a run wrote. Past the output limit, the rest count as missing. */
export async function readWritten(
  writes: Write[],
  wanted: (path: string) => boolean,
  limitBytes: number,
): Promise<string[]> {
  const texts: string[] = [];
  let room = limitBytes;
  const files = writes.filter(({ path, kind }) => kind === 'file' && wanted(path));
  // The order decides how tests of one name are numbered, and a folder's own order differs from run to run.
  for (const write of files.sort((a, b) => (a.path < b.path ? -1 : 1))) {
    room -= write.size;
    if (room >= 0) texts.push(await readFile(write.hostPath, 'utf8').catch(() => ''));
  }
  return texts;
}
