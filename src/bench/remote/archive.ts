import { mkdir } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { create } from 'tar';
import { runProgram, SYSTEM_PATH, walk } from '../../sandbox/folders.ts';

/** The same files give the same bytes, whoever made them and when. */
export async function pack(folder: string): Promise<Buffer> {
  const options = { cwd: folder, gzip: true, portable: true, noMtime: true, noDirRecurse: true };
  const paths: string[] = [];
  for await (const { path } of walk(folder)) paths.push(`./${path}`);
  return buffer(create(options, ['.', ...paths]));
}

/** The system's tar, since a source may hold links that lead anywhere, and it makes those last. */
export async function unpack(bytes: Buffer, folder: string): Promise<string> {
  await mkdir(folder, { recursive: true });
  const args = ['-xzmf', '-', '--no-same-owner', '-C', folder];
  const running = runProgram('tar', args, { env: { PATH: SYSTEM_PATH } });
  await Promise.all([
    running,
    pipeline(Readable.from([bytes]), running.child.stdin as NodeJS.WritableStream),
  ]);
  return folder;
}
