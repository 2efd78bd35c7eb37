import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { DraftFile } from '../../draft.ts';
import { type FolderFiles, readFolder } from '../folder-files.ts';
import { type ValidationPlan, wordsOf } from './plan.ts';

const NEVER_HELPERS = ['.git', '.patchassay', '__pycache__'];

export interface Helpers extends FolderFiles {
  /** The diffs that were left out. */
  diffs: string[];
}

const holds = (folder: string, names: string[]): boolean =>
  names.every((name) => existsSync(join(folder, name)));

/** The runner's evidence, or an earlier import. */
const isOutput = (folder: string): boolean =>
  holds(folder, ['result.json', 'artifact-manifest.json']) || holds(folder, ['case.yaml', 'checks/plan.sh']);

const DIFF_NAME = /\.(diff|patch)$/i;
const DIFF_START = /^(diff -|Index: |From [0-9a-f]{40} |--- .*\r?\n\+\+\+ )/;

/** The diffs among `files`. One that a check names, itself or in its script, is that check's input. */
function otherPatches(plan: ValidationPlan, files: Map<string, DraftFile>): string[] {
  const texts = [...files].map(([path, { content }]) => ({ path, text: Buffer.from(content).toString() }));
  const commands = plan.checks.flatMap(wordsOf).join('\n');
  const scripts = texts.filter(({ path }) => commands.includes(basename(path))).map(({ text }) => text);
  return texts
    .filter(({ path, text }) => DIFF_NAME.test(path) || DIFF_START.test(text))
    .map(({ path }) => path)
    .filter((path) => ![commands, ...scripts].some((text) => text.includes(basename(path))));
}

/** The files beside a plan, but for those at the absolute paths in `leftOut`. */
export async function readHelpers(plan: ValidationPlan, folder: string, leftOut: string[]): Promise<Helpers> {
  const skip = (path: string): boolean =>
    NEVER_HELPERS.includes(basename(path)) ||
    leftOut.includes(join(folder, path)) ||
    isOutput(join(folder, path));
  const found = await readFolder(folder, skip, 'Move the plan and its helpers to a folder of their own.');
  // Other candidates often lie beside a plan. Every check can read the helpers, so no fix may be among them.
  const diffs = otherPatches(plan, found.files);
  for (const path of diffs) found.files.delete(path);
  return { ...found, diffs };
}
