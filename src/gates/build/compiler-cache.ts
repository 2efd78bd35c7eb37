import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { INSIDE, type Layer } from '../../sandbox/sandbox.ts';
import type { Edit } from '../../workspace/lay.ts';
import { runStep, type Step, type StepResult, type Workspace } from '../../workspace/workspace.ts';

// Where Arch and Alpine, Fedora and Debian keep ccache under each compiler's name. With no ccache, they are not there.
const STAND_INS = '/usr/lib/ccache/bin:/usr/lib64/ccache:/usr/lib/ccache';
const IN_HOME = '.compiled';
// C++'s own headers have no extension.
const MAY_BE_INCLUDED = /(^|\/)[^./]+$|\.(h\w*|c|cc|cpp|cxx|inc|inl|def|[it]pp|tcc)$/i;

const SETTINGS = {
  CCACHE_TEMPDIR: '/tmp/ccache',
  CCACHE_NOSTATS: '1',
  // They are read-only, and the state of the system's packages is in the key of the base's build.
  CCACHE_IGNOREHEADERS: '/usr/include:/usr/lib/gcc',
  // Every source file was copied a moment ago, which ccache would take for an edit in progress.
  CCACHE_SLOPPINESS: 'include_file_ctime',
};

/**
 * What the base's build compiled. Every other build still starts clean, so nothing rests on a Makefile's idea of
 * what is out of date. They can only read this, so no patch can reach another through it.
 */
export interface CompilerCache {
  folder: string;
  /** The files that the base's build wrote. */
  built: ReadonlySet<string>;
  /** Without preprocessing, ccache cannot see that a new header hides an old one. */
  hasNewFiles: boolean;
  /** For a build on top of the base's own. Its layer then has a cache of just what it compiled. */
  isFilling?: boolean;
}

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

/** There is none if the build ran no compiler through ccache. */
export function filledCache({ folders }: Layer, built: ReadonlySet<string>): CompilerCache | undefined {
  const folder = join(folders.at(-1) as string, 'home', IN_HOME);
  // The build could have left a link there.
  const isFolder = lstatSync(folder, { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? { folder, built, hasNewFiles: false } : undefined;
}

export function afterEdits(
  cache: CompilerCache | undefined,
  { source }: Workspace,
  edits: Edit[],
): CompilerCache | undefined {
  return cache && edits.some(({ path }) => !source.files.has(path)) ? { ...cache, hasNewFiles: true } : cache;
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
      [cache.hasNewFiles ? 'CCACHE_NODIRECT' : 'CCACHE_READONLY_DIRECT']: '1',
    },
  });
  if (cache.hasNewFiles) return result;
  const madeNewFile = (await result.writes('tree')).some(
    ({ path }) => !cache.built.has(path) && MAY_BE_INCLUDED.test(path),
  );
  return madeNewFile ? buildFrom({ ...cache, hasNewFiles: true }, workspace, step) : result;
}
