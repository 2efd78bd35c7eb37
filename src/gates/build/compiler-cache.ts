import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CompilerCache } from '../../evidence/gate.ts';
import type { CompilerCacheMode } from '../../languages/common/build-rules.ts';
import { languageOf } from '../../languages/files.ts';
import { isBuildScript, isNativeFile } from '../../languages/native.ts';
import { BUILD_RULES } from '../../languages/registries.ts';
import { walk } from '../../sandbox/folders.ts';
import { INSIDE, type Layer } from '../../sandbox/sandbox.ts';
import type { TreeEdit } from '../../workspace/lay.ts';
import { runStep, type Step, type StepResult, type Workspace } from '../../workspace/workspace.ts';

const CACHES = BUILD_RULES.flatMap(({ compilerCache }) => compilerCache ?? []);
const IN_HOME = '.compiled';
const PROSE = /\.(md|rst|adoc)$|(^|\/)(CHANGE|Change|NEWS|README)[^/]*$/;

export type BuildStep = Pick<Step, 'command' | 'layer' | 'locked'>;

const withCache = (
  workspace: Workspace,
  step: Step,
  folder: string,
  mode: CompilerCacheMode,
): Promise<StepResult> =>
  runStep(workspace, {
    ...step,
    command: CACHES.reduce((command, { wrap }) => wrap(command), step.command),
    env: Object.assign({}, ...CACHES.map(({ env }) => env(folder, mode))),
  });

/** The base's build, which fills the cache. */
export const buildAndFill = (workspace: Workspace, step: BuildStep): Promise<StepResult> =>
  withCache(workspace, step, `${INSIDE.home}/${IN_HOME}`, 'fill');

export const includesUnseenFiles = ({ source }: Workspace): boolean =>
  [...source.files].some((path) =>
    CACHES.some(({ includesUnseen }) =>
      includesUnseen(path, () => readFileSync(join(source.folder, path), 'latin1')),
    ),
  );

/** When a header of the system last changed. No package manager hears of an edit by hand. */
export async function headersStamp(
  files: Iterable<string>,
  folders = CACHES.flatMap(({ systemHeaders }) => systemHeaders),
): Promise<string> {
  let newest = 0n;
  for (const folder of [...files].some(isNativeFile) ? folders : [])
    for await (const { stats } of walk(folder, { lenient: true }))
      if (stats.ctimeNs > newest) newest = stats.ctimeNs;
  return String(newest);
}

/** There is none if the build ran no compiler through the cache. */
export function filledCache({ folders }: Layer, built: ReadonlySet<string>): CompilerCache | undefined {
  const folder = join(folders.at(-1) as string, 'home', IN_HOME);
  // The build could have left a link there.
  const isFolder = lstatSync(folder, { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? { folder, built, mustPreprocess: false } : undefined;
}

/** The cache follows what the preprocessor reads. A compiler may read other files too, such as a sanitizer's list. */
export function afterEdits(
  cache: CompilerCache | undefined,
  { source }: Workspace,
  edits: TreeEdit[],
): CompilerCache | undefined {
  const isNew = ({ path }: TreeEdit): boolean => !source.files.has(path);
  const others = edits.filter((edit) => isNew(edit) || edit.action === 'remove' || !isNativeFile(edit.path));
  const telling = others.filter((edit) => isNew(edit) || !PROSE.test(edit.path));
  if (!cache || telling.length === 0) return cache;
  // Code and scripts reach a compiler only by its flags, or by the files that they write.
  const isCode = ({ path }: TreeEdit): boolean =>
    isNativeFile(path) || isBuildScript(path) || !!languageOf(path);
  return telling.every((edit) => isNew(edit) || isCode(edit))
    ? { ...cache, mustPreprocess: true }
    : undefined;
}

export async function buildFrom(
  cache: CompilerCache | undefined,
  workspace: Workspace,
  step: BuildStep,
): Promise<StepResult> {
  if (!cache) return runStep(workspace, step);
  if (cache.isFilling) return buildAndFill(workspace, step);
  const mounts = [{ source: cache.folder, target: INSIDE.input }];
  const mode = cache.mustPreprocess ? 'preprocess' : 'read';
  const result = await withCache(workspace, { ...step, mounts }, INSIDE.input, mode);
  if (cache.mustPreprocess) return result;
  const madeNewFile = (await result.writes('tree')).some(
    ({ path }) => !cache.built.has(path) && CACHES.some(({ mayBeIncluded }) => mayBeIncluded.test(path)),
  );
  return madeNewFile ? buildFrom({ ...cache, mustPreprocess: true }, workspace, step) : result;
}
