import { createHash } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { mkdir, open, readFile, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { mentionsIn } from '../../../case/commands.ts';
import type { Write } from '../../../sandbox/sandbox.ts';
import { InputError } from '../../../verdict/input-error.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import { type Bytes, LARGEST_INPUT, toBuffer } from './bytes.ts';

const MOST_GIVEN_FILES = 2000;

/** A new folder that a sandbox can be shown. */
export async function folderOf(
  workspace: Workspace,
  files: Iterable<[path: string, Bytes]>,
  subfolder = '',
): Promise<string> {
  const folder = workspace.newPath();
  await mkdir(join(folder, subfolder), { recursive: true });
  for (const [path, bytes] of files) await writeFile(join(folder, path), toBuffer(bytes));
  await workspace.sandbox.adopt(folder);
  return folder;
}

/** The start of a file that a sandbox wrote. */
export async function readStart(write: Write | undefined, most = LARGEST_INPUT): Promise<Bytes> {
  const handle = write?.kind === 'file' ? await open(write.hostPath).catch(() => undefined) : undefined;
  if (!write || !handle) return '';
  const { buffer, bytesRead } = await handle
    .read(Buffer.alloc(Math.min(write.size, most)))
    .finally(() => handle.close());
  return buffer.toString('latin1', 0, bytesRead);
}

/** A file that a sandbox wrote, with a digest in place of whatever lies past its start. */
export async function readOrDigest(write: Write | undefined): Promise<Bytes> {
  const start = await readStart(write);
  if (!write || start.length < LARGEST_INPUT) return start;
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(write.hostPath, { start: LARGEST_INPUT })) hash.update(chunk);
  return `${start}\n[${write.size} bytes in all, and the rest has the SHA-256 ${hash.digest('hex')}]`;
}

/** The files that a case names, or that are in the folders which it names, by their paths in the case. */
export async function readCaseInputs(
  { caseFiles, case: theCase }: Workspace,
  names: string[],
): Promise<Map<string, Bytes>> {
  const { folder, files } = caseFiles.visible;
  const paths = [...files]
    .filter((file) => names.some((name) => `${file}/`.startsWith(posix.join(name, '/'))))
    .sort();
  if (paths.length > MOST_GIVEN_FILES)
    throw new InputError(
      `${theCase.file}: ${names.join(', ')} hold ${paths.length} files, and ${MOST_GIVEN_FILES} is the most.`,
    );
  const inputs = new Map<string, Bytes>();
  for (const path of paths) {
    const bytes = await readFile(join(folder, path), 'latin1');
    if (bytes.length > LARGEST_INPUT)
      throw new InputError(`${theCase.file}: ${path} is larger than 1 MiB, the most for an input.`);
    inputs.set(path, bytes);
  }
  return inputs;
}

/** The files under `inputs/` that the visible reproducers' commands name. */
export function reproducerInputs(workspace: Workspace): Promise<Map<string, Bytes>> {
  const { checks, folder } = workspace.case;
  const named = checks
    .filter(({ kind, hidden }) => kind === 'reproducer' && !hidden)
    .flatMap(({ run }) => mentionsIn(run))
    .filter(({ file }) => file.startsWith('inputs/') && workspace.caseFiles.visible.files.has(file))
    .filter(({ file }) => statSync(join(folder, file)).size <= LARGEST_INPUT);
  return readCaseInputs(
    workspace,
    named.map(({ file }) => file),
  );
}
