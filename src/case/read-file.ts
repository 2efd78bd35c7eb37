import { readFile, stat } from 'node:fs/promises';
import { InputError } from '../verdict/input-error.ts';
import { decodeInput } from '../verdict/input-text.ts';
import { MAX_FILE_BYTES } from './bounds.ts';
import { didYouMean, nearPath } from './nearest.ts';

/** The text of the case at `path`, and the file's name as the user would write it. */
export async function readCaseFile(path: string): Promise<{ file: string; text: string }> {
  const isFolder = (await stat(path).catch(() => undefined))?.isDirectory();
  const file = isFolder ? `${path.replace(/\/+$/, '')}/case.yaml` : path;
  const refuse = async (error: NodeJS.ErrnoException): Promise<never> => {
    if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') {
      throw new InputError(
        `${file}: The file cannot be read (${error.code}). Check its path and permissions.`,
      );
    }
    const cause = isFolder ? 'This folder has no case.yaml.' : 'This file does not exist.';
    const advice = didYouMean(await nearPath('.', file)) || ' Name a case file, or a folder that holds one.';
    throw new InputError(`${path}: ${cause}${advice}`);
  };

  const stats = await stat(file).catch(refuse);
  // A pipe or a device has no size to check, and may never end.
  if (!stats.isFile()) throw new InputError(`${file}: This is not a regular file. Name a case file.`);
  checkFileSize(stats.size, file);
  const bytes = await readFile(file).catch(refuse);
  const complaint = `${file}:1:1: The file is not UTF-8 text. If it is UTF-16 or Latin-1, save it as UTF-8.`;
  return { file, text: decodeInput(bytes, complaint) };
}

export function checkFileSize(bytes: number, file: string): void {
  if (bytes <= MAX_FILE_BYTES) return;
  throw new InputError(
    `${file}:1:1: The file has ${bytes} bytes, and the limit is 1 MiB. Move long scripts and inputs to \`checks/\` and \`inputs/\`.`,
  );
}
