import { logSection } from '../../evidence/evidence.ts';
import type { Tree } from '../../evidence/gate.ts';
import { allAltered } from '../../workspace/alterations.ts';
import { describeEnding } from '../../workspace/endings.ts';
import { type SetUp, setUpBase } from '../../workspace/setup.ts';
import { lackOfToolchain, Unavailable } from '../../workspace/unavailable.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { type Assembly, assemble } from './assemble.ts';
import { filledCache, includesUnseenFiles } from './compiler-cache.ts';
import { keptBuild } from './kept-build.ts';

/** The vulnerable tree, set up and built. */
export interface Base {
  tree: Tree;
  setUp: SetUp;
  /** Protected files, less those that the base's own set-up or build writes. */
  guarded: string[];
  /** The files that its build writes. */
  built: ReadonlySet<string>;
  log: string[];
}

function refuseFailure({ ending, output }: NonNullable<Assembly['failure']>): never {
  const isOurs = ending.kind === 'sandbox-failed';
  throw (
    lackOfToolchain('build', output) ??
    new Unavailable(
      isOurs ? 'sandbox-failed' : 'build-failed',
      isOurs ? 'infrastructure' : 'case',
      `The base itself does not build: \`build\` ${describeEnding(ending)}.`,
      output,
    )
  );
}

/** With `isCached`, the build is kept for later runs, and what it compiles is reused for each patch. */
export async function buildBase(workspace: Workspace, isCached = true): Promise<Base> {
  const setUp = await setUpBase(workspace);
  const protectedFiles = [...workspace.protection.files];
  const build = async (compiled?: 'fill'): Promise<Assembly> => {
    const assembly = await assemble(workspace, setUp.layer, {
      side: 'base',
      guarded: protectedFiles,
      compiled,
    });
    return assembly.failure ? refuseFailure(assembly.failure) : assembly;
  };
  const isKept = isCached && workspace.case.build !== undefined;
  const { tree, alterations, log, ...assembly } = await (isKept
    ? keptBuild(workspace, setUp, () => build('fill'))
    : build());
  const built = new Set(assembly.built);
  const compiled = isKept && !includesUnseenFiles(workspace) ? filledCache(tree.layer, built) : undefined;
  const ownWrites = new Set([...setUp.altered, ...allAltered(alterations)]);
  const { setup } = workspace.case;
  return {
    tree: { ...tree, compiled },
    setUp,
    guarded: protectedFiles.filter((path) => !ownWrites.has(path)),
    built,
    log: [
      ...(setup ? [logSection('base: setup', setup, { kind: 'exited', status: 0 }, setUp.log)] : []),
      ...log,
    ],
  };
}
