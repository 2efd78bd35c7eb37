import { mkdir } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { create } from 'tar';
import { LARGEST_PARCEL_BYTES } from '../../queue/server.ts';
import { runProgram, SYSTEM_PATH, walk } from '../../sandbox/folders.ts';
import { InputError } from '../../verdict/input-error.ts';

/** The same files give the same bytes, whoever made them and when. */
export async function pack(folder: string, mostBytes = LARGEST_PARCEL_BYTES): Promise<Buffer> {
  const options = { cwd: folder, gzip: true, portable: true, noMtime: true, noDirRecurse: true };
  const paths: string[] = [];
  for await (const { path } of walk(folder)) paths.push(`./${path}`);
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of create(options, ['.', ...paths])) {
    bytes += chunk.length;
    // At once, since an image's archive may be larger than our memory.
    if (bytes > mostBytes)
      throw new InputError(`The queue takes ${mostBytes / 2 ** 20} MiB at once, packed.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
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
