import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Case } from '../case/case.ts';
import type { StandardLibrary } from '../languages/common/build-rules.ts';
import { BUILD_RULES } from '../languages/registries.ts';
import { createEmptyLayer } from '../sandbox/layers.ts';
import { INSIDE, type Layer } from '../sandbox/sandbox.ts';
import { cached } from './cache.ts';
import { succeeded } from './endings.ts';
import { runOwnCommand } from './lay.ts';
import { sandboxFailed, type Unavailable } from './unavailable.ts';
import type { Workspace } from './workspace.ts';

const LIMITS = {
  timeoutMs: 600_000,
  memoryBytes: 2 ** 33,
  processes: 4096,
  diskBytes: 2 ** 30,
  outputBytes: 2 ** 16,
};

export const librariesUsed = ({ setup = '', build = '', checks }: Case): StandardLibrary[] =>
  BUILD_RULES.flatMap(({ standardLibrary }) => standardLibrary ?? []).filter(({ usedBy }) =>
    [setup, build, ...checks.map(({ run }) => run)].some((command) => usedBy.test(command)),
  );

const failure = ({ description }: StandardLibrary, output: string): Unavailable =>
  sandboxFailed(`The sandbox failed while preparing ${description}.`, output);

/** In an empty tree and with none of the case's variables, so that no project can reach another through it. */
async function compile(workspace: Workspace, library: StandardLibrary): Promise<string> {
  const empty = workspace.newPath();
  const layer = createEmptyLayer(empty);
  await workspace.sandbox.adopt(empty);
  const { ending, transcript, folder } = await runOwnCommand(
    workspace,
    layer,
    library.compile,
    undefined,
    LIMITS,
  );
  // A toolchain that is missing or broken is for the case's own commands to tell of.
  if (ending.kind !== 'exited') throw failure(library, transcript);
  return folder;
}

/** The source, with the compiled standard libraries that the case needs in its home. */
export async function withStandardLibraries(workspace: Workspace): Promise<Layer> {
  let layer = workspace.sourceLayer;
  for (const library of librariesUsed(workspace.case)) {
    const key = [workspace.sandbox.fingerprint, library.compile];
    const entry = await cached(workspace, library.cacheName, key, () => compile(workspace, library));
    const source = join(entry, 'home', library.folder);
    if (!existsSync(source)) continue;
    // Copied, so that its files are fresh: Go touches old ones as it reads them, and removes the oldest.
    const command = `mkdir -p ~/${library.folder} && cp -R ${INSIDE.input}/. ~/${library.folder}`;
    const result = await runOwnCommand(workspace, layer, command, source, LIMITS);
    if (!succeeded(result.ending)) throw failure(library, result.transcript);
    layer = result.layer;
  }
  return layer;
}
