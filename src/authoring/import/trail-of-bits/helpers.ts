import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type FolderFiles, readFolder } from '../folder-files.ts';

const NEVER_HELPERS = ['.git', '.patchassay', '__pycache__'];

export type Helpers = FolderFiles;

const holds = (folder: string, names: string[]): boolean =>
  names.every((name) => existsSync(join(folder, name)));

/** The runner's evidence, or an earlier import. */
const isOutput = (folder: string): boolean =>
  holds(folder, ['result.json', 'artifact-manifest.json']) || holds(folder, ['case.yaml', 'checks/plan.sh']);

/** The files beside a plan, but for those at the absolute paths in `leftOut`. */
export function readHelpers(folder: string, leftOut: string[]): Promise<Helpers> {
  const skip = (path: string): boolean =>
    NEVER_HELPERS.includes(basename(path)) ||
    leftOut.includes(join(folder, path)) ||
    isOutput(join(folder, path));
  return readFolder(folder, skip, 'Move the plan and its helpers to a folder of their own.');
}
