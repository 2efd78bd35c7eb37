import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CompilerCache } from '../../evidence/gate.ts';
import { isBuildScript, isCFile } from '../../languages/c/source-lists.ts';
import { languageOf } from '../../languages/files.ts';
import { walk } from '../../sandbox/folders.ts';
import { INSIDE, type Layer } from '../../sandbox/sandbox.ts';
import type { Edit } from '../../workspace/lay.ts';
import { runStep, type Step, type StepResult, type Workspace } from '../../workspace/workspace.ts';

// Where Arch and Alpine, Fedora and Debian keep ccache under each compiler's name. With no ccache, they are not there.
const STAND_INS = '/usr/lib/ccache/bin:/usr/lib64/ccache:/usr/lib/ccache';
const IN_HOME = '.compiled';
// C++'s own headers have no extension.
const MAY_BE_INCLUDED = /(^|\/)[^./]+$|\.(h\w*|c|cc|cpp|cxx|inc|inl|def|[it]pp|tcc)$/i;
const SYSTEM_HEADERS = ['/usr/include', '/usr/local/include'];
const ASSEMBLY = /\.(s|sx|asm)$/i;
const PROSE = /\.(md|rst|adoc)$|(^|\/)(CHANGE|Change|NEWS|README)[^/]*$/;

const SETTINGS = {
  CCACHE_TEMPDIR: '/tmp/ccache',
  CCACHE_NOSTATS: '1',
  // They are read-only, and their state is in the key of the base's build.
  CCACHE_IGNOREHEADERS: '/usr/include:/usr/lib/gcc',
  // Every source file was copied a moment ago, which ccache would take for an edit in progress.
  CCACHE_SLOPPINESS: 'include_file_ctime',
};

/**
 * What the base's build compiled. Every other build still starts clean, so nothing rests on a Makefile's idea of
 * what is out of date. They can only read this, so no patch can reach another through it.
 */

export type BuildStep = Pick<Step, 'command' | 'layer' | 'locked'>;

const withCcache = (workspace: Workspace, step: Step): Promise<StepResult> =>
  runStep(workspace, {
    ...step,
    command: `PATH=${STAND_INS}:$PATH; ${step.command}`,
    env: { ...SETTINGS, ...step.env },
  });

/** The base's build, which fills the cache. */
export const buildAndFill = (workspace: Workspace, step: BuildStep): Promise<StepResult> =>
  withCcache(workspace, { ...step, env: { CCACHE_DIR: `${INSIDE.home}/${IN_HOME}` } });

function includesAFile(path: string, folder: string): boolean {
  const text = (): string => readFileSync(join(folder, path), 'latin1');
  if (ASSEMBLY.test(path)) return /\.include\b/i.test(text());
  // In C the directive is inside a string, and a field of that name has no quote after it.
  return isCFile(path) && /\.include\b(\s|\\t)*\\?"/i.test(text());
}

/** The assembler reads such a file after ccache has had its look. */
export const includesInAssembly = ({ source }: Workspace): boolean =>
  [...source.files].some((path) => includesAFile(path, source.folder));

/** When a header of the system last changed. No package manager hears of an edit by hand. */
export async function headersStamp(files: Iterable<string>, folders = SYSTEM_HEADERS): Promise<string> {
  let newest = 0n;
  for (const folder of [...files].some(isCFile) ? folders : [])
    for await (const { stats } of walk(folder, { lenient: true }))
      if (stats.ctimeNs > newest) newest = stats.ctimeNs;
  return String(newest);
}

/** There is none if the build ran no compiler through ccache. */
export function filledCache({ folders }: Layer, built: ReadonlySet<string>): CompilerCache | undefined {
  const folder = join(folders.at(-1) as string, 'home', IN_HOME);
  // The build could have left a link there.
  const isFolder = lstatSync(folder, { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? { folder, built, mustPreprocess: false } : undefined;
}

/** ccache follows what the preprocessor reads. A compiler may read other files too, such as a sanitizer's list. */
export function afterEdits(
  cache: CompilerCache | undefined,
  { source }: Workspace,
  edits: Edit[],
): CompilerCache | undefined {
  const isNew = ({ path }: Edit): boolean => !source.files.has(path);
  const others = edits.filter((edit) => isNew(edit) || edit.action === 'remove' || !isCFile(edit.path));
  const telling = others.filter((edit) => isNew(edit) || !PROSE.test(edit.path));
  if (!cache || telling.length === 0) return cache;
  // Code and scripts reach a compiler only by its flags, or by the files that they write.
  const isCode = ({ path }: Edit): boolean => isCFile(path) || isBuildScript(path) || !!languageOf(path);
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
  const result = await withCcache(workspace, {
    ...step,
    mounts: [{ source: cache.folder, target: INSIDE.input }],
    env: {
      CCACHE_DIR: INSIDE.input,
      CCACHE_READONLY: '1',
      [cache.mustPreprocess ? 'CCACHE_NODIRECT' : 'CCACHE_READONLY_DIRECT']: '1',
    },
  });
  if (cache.mustPreprocess) return result;
  const madeNewFile = (await result.writes('tree')).some(
    ({ path }) => !cache.built.has(path) && MAY_BE_INCLUDED.test(path),
  );
  return madeNewFile ? buildFrom({ ...cache, mustPreprocess: true }, workspace, step) : result;
}
