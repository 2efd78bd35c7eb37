import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { walk } from '../../../sandbox/folders.ts';
import { InputError } from '../../../verdict/input-error.ts';
import type { DraftFile } from '../../draft.ts';

const MAX_HELPER_BYTES = 64 * 2 ** 20;
const MAX_HELPER_FILES = 10_000;
const NEVER_HELPERS = ['.git', '.patchassay', '__pycache__'];

export interface Helpers {
  files: Map<string, DraftFile>;
  /** Links, pipes and the like. A link could lead anywhere on this machine. */
  passedOver: string[];
}

const holds = (folder: string, names: string[]): boolean =>
  names.every((name) => existsSync(join(folder, name)));

/** The runner's evidence, or an earlier import. */
const isOutput = (folder: string): boolean =>
  holds(folder, ['result.json', 'artifact-manifest.json']) || holds(folder, ['case.yaml', 'checks/plan.sh']);

/** The files beside a plan, but for those at the absolute paths in `leftOut`. */
export async function readHelpers(folder: string, leftOut: string[]): Promise<Helpers> {
  const skip = (path: string): boolean =>
    NEVER_HELPERS.includes(basename(path)) ||
    leftOut.includes(join(folder, path)) ||
    isOutput(join(folder, path));
  const helpers: Helpers = { files: new Map(), passedOver: [] };
  let bytes = 0;
  try {
    for await (const { path, stats } of walk(folder, { skip })) {
      if (stats.isDirectory()) continue;
      bytes += Number(stats.size);
      if (bytes > MAX_HELPER_BYTES || helpers.files.size >= MAX_HELPER_FILES)
        throw new InputError(
          `${folder} is too large: a plan's folder may hold 10,000 files and 64 MiB. Move the plan and its helpers to a folder of their own.`,
        );
      if (!stats.isFile()) helpers.passedOver.push(path);
      else
        helpers.files.set(path, {
          content: await readFile(join(folder, path)),
          executable: (stats.mode & 0o100n) !== 0n,
        });
    }
  } catch (error) {
    const { code, path } = error as NodeJS.ErrnoException;
    throw code ? new InputError(`${path}: This helper of the plan cannot be read (${code}).`) : error;
  }
  return helpers;
}
