import { readFile } from 'node:fs/promises';
import type { Fault } from '../../case/case.ts';
import type { Tree } from '../../evidence/gate.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import { type Batch, type InputRun, runBatch } from '../../search/drivers/batch.ts';
import { folderOf, readStart } from '../../search/inputs/bytes/files.ts';
import { describeEnding, succeeded } from '../../workspace/endings.ts';
import { lackOfToolchain, Unavailable } from '../../workspace/unavailable.ts';
import { runStep } from '../../workspace/workspace.ts';
import { type Point, writePlan } from './points.ts';

const LIBRARY = 'inject.so';
const MOUNTED_AT = '/sandbox/faults';
// The sanitizer walks frame pointers, and a tail call would hide the caller from it.
const FLAGS = '-shared -fPIC -g -O0 -fexceptions -fno-builtin -fno-omit-frame-pointer';

export type Injector = (
  tree: Tree,
  points: Point[],
  options: Pick<Batch, 'timeoutMs' | 'unnamed' | 'isPatient' | 'ignoresLeaks'>,
) => Promise<InputRun[]>;

/** Compiles the library that injects faults, with the sandbox's own compiler and for its own libc. */
export async function buildInjector({ workspace }: Tree, fault: Fault): Promise<Injector | Unavailable> {
  const code = await readFile(new URL('inject.c', import.meta.url), 'latin1');
  const built = await runStep(workspace, {
    command: `cc ${FLAGS} -o ~/${LIBRARY} ${INSIDE.input}/inject.c -ldl -lpthread`,
    layer: workspace.sourceLayer,
    mounts: [{ source: await folderOf(workspace, [['inject.c', code]]), target: INSIDE.input }],
  });
  if (!succeeded(built.ending)) {
    const summary = `\`${fault.name}\` needs a small library, whose build ${describeEnding(built.ending)}.`;
    return (
      lackOfToolchain(fault.name, built.transcript) ??
      new Unavailable('unsupported', 'infrastructure', summary, built.transcript)
    );
  }
  const library = (await built.writes('home')).find(({ path }) => path === LIBRARY);
  const source = await folderOf(workspace, [[LIBRARY, await readStart(library)]]);
  const { env } = workspace.case;
  const batch = {
    // Not in `env`, where it would reach the services too.
    command: `export LD_PRELOAD="\${LD_PRELOAD:+$LD_PRELOAD:}${MOUNTED_AT}/${LIBRARY}"\n${fault.run}`,
    variable: 'PATCHASSAY_FAULT_PLAN',
    mounts: [{ source, target: MOUNTED_AT }],
    env: {
      PATCHASSAY_FAULT_KIND: fault.inject,
      ASAN_OPTIONS: `${env.ASAN_OPTIONS ?? ''}:verify_asan_link_order=0`,
    },
  };
  return (tree, points, options) => runBatch(tree, { ...batch, ...options }, points.map(writePlan));
}
