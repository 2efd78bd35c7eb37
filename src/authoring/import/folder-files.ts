import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { walk } from '../../sandbox/folders.ts';
import { MIB } from '../../store/json-file.ts';
import { InputError } from '../../verdict/input-error.ts';
import { unmarked } from '../../verdict/input-text.ts';
import type { DraftFile } from '../draft.ts';

const MOST_BYTES = 64 * MIB;
const MOST_FILES = 10_000;
const MOST_YAML_BYTES = MIB;

export type Files = Map<string, DraftFile>;

export interface FolderFiles {
  files: Files;
  /** Links, pipes and the like. A link could lead anywhere on this machine. */
  passedOver: string[];
}

const isHistory = (path: string): boolean => path === '.git';

export async function readFolder(folder: string, skip = isHistory, advice = ''): Promise<FolderFiles> {
  const found: FolderFiles = { files: new Map(), passedOver: [] };
  let bytes = 0;
  try {
    for await (const { path, stats } of walk(folder, { skip })) {
      if (stats.isDirectory()) continue;
      bytes += Number(stats.size);
      if (bytes > MOST_BYTES || found.files.size >= MOST_FILES)
        throw new InputError(`${folder} is too large: it may hold 10,000 files and 64 MiB. ${advice}`.trim());
      if (!stats.isFile()) found.passedOver.push(path);
      else
        found.files.set(path, {
          content: await readFile(join(folder, path)),
          executable: (stats.mode & 0o100n) !== 0n,
        });
    }
  } catch (error) {
    const { code, path } = error as NodeJS.ErrnoException;
    throw code ? new InputError(`${path}: This cannot be read (${code}).`) : error;
  }
  return found;
}

/**
 * A script or a diff, without the mark and the line ends that Windows gives it. Its first line tells: a diff of a file
 * with CRLF has none there. Other bytes are kept, whatever their encoding.
 */
export function asUnixFile(content: DraftFile['content']): Buffer {
  const text = unmarked(Buffer.from(content)).toString('latin1');
  return Buffer.from(/^[^\n]*\r\n/.test(text) ? text.replaceAll('\r\n', '\n') : text, 'latin1');
}

export function textIn(files: Files, path: string): string | undefined {
  const file = files.get(path);
  return file && asUnixFile(file.content).toString();
}

/** Every scalar is read as text, so that a hash such as `1234e56` stays one. */
export function yamlIn(files: Files, folder: string, path: string): unknown {
  const text = textIn(files, path);
  const place = join(folder, path);
  if (text === undefined) throw new InputError(`${place}: This is missing, or is not a regular file.`);
  if (text.length > MOST_YAML_BYTES) throw new InputError(`${place}: The file is over the limit of 1 MiB.`);
  try {
    return parse(text, { schema: 'failsafe', uniqueKeys: false, logLevel: 'error' });
  } catch (error) {
    throw new InputError(`${place}: This is not YAML: ${(error as Error).message.split(/:?\n/)[0]}.`);
  }
}
