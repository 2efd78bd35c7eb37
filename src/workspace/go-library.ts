import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Case } from '../case/case.ts';
import { createEmptyLayer } from '../sandbox/layers.ts';
import { INSIDE, type Layer, type SandboxRequest } from '../sandbox/sandbox.ts';
import { cached } from './cache.ts';
import { succeeded } from './endings.ts';
import { Unavailable } from './unavailable.ts';
import type { Workspace } from './workspace.ts';

const BUILD_CACHE = '.cache/go-build';
const COMPILE = `printf 'package a\\nimport "testing"\\nfunc TestA(*testing.T) {}\\n' > a_test.go
go test -c -vet=off -o /tmp/unused a_test.go`;
// Copied, so that its files are fresh: Go touches old ones as it reads them, and removes the oldest.
const COPY = `mkdir -p ~/${BUILD_CACHE} && cp -R ${INSIDE.input}/. ~/${BUILD_CACHE}`;
const LIMITS = {
  timeoutMs: 600_000,
  memoryBytes: 2 ** 33,
  processes: 4096,
  diskBytes: 2 ** 30,
  outputBytes: 2 ** 16,
};

export const compilesGo = ({ setup, build, checks }: Case): boolean =>
  [setup, build, ...checks.map(({ run }) => run)].some((command) =>
    /\bgo (test|build|run)\b/.test(command ?? ''),
  );

async function run(workspace: Workspace, request: Pick<SandboxRequest, 'command' | 'layer' | 'mounts'>) {
  const folder = workspace.newPath();
  const result = await workspace.sandbox.run({
    ...request,
    folder,
    limits: LIMITS,
    signal: workspace.signal,
  });
  return { ...result, folder };
}

const failure = (output: string): Unavailable =>
  new Unavailable(
    'sandbox-failed',
    'infrastructure',
    "The sandbox failed while preparing Go's standard library.",
    output,
  );

/** In an empty tree and with none of the case's variables, so that no project can reach another through it. */
async function compile(workspace: Workspace): Promise<string> {
  const empty = workspace.newPath();
  const layer = createEmptyLayer(empty);
  await workspace.sandbox.adopt(empty);
  const { ending, transcript, folder } = await run(workspace, { command: COMPILE, layer });
  // A Go that is missing or broken is for the case's own commands to tell of.
  if (ending.kind !== 'exited') throw failure(transcript);
  return folder;
}

/**
 * The source, with the packages that every Go test needs in its build cache. Compiling them takes far longer
 * than most projects do. Go knows each entry by the hash of its sources and flags, and ignores one that does not fit.
 */
export async function withGoLibrary(workspace: Workspace): Promise<Layer> {
  const { sandbox, sourceLayer } = workspace;
  const entry = await cached(workspace, 'go-library', [sandbox.fingerprint, COMPILE], () =>
    compile(workspace),
  );
  const source = join(entry, 'home', BUILD_CACHE);
  if (!existsSync(source)) return sourceLayer;
  const mounts = [{ source, target: INSIDE.input }];
  const { ending, transcript, layer } = await run(workspace, { command: COPY, layer: sourceLayer, mounts });
  if (!succeeded(ending)) throw failure(transcript);
  return layer;
}
