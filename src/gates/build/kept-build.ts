import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { systemStamp } from '../../sandbox/toolchains.ts';
import type { Alterations } from '../../workspace/alterations.ts';
import { cached } from '../../workspace/cache.ts';
import { cachedLayer, type SetUp, stepKey } from '../../workspace/setup.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Assembly } from './assemble.ts';
import { headersStamp } from './compiler-cache.ts';

const RECORD = 'build.json';

interface BuildRecord {
  alterations: Alterations;
  built: string[];
  log: string[];
  binaries: [string, string[]][];
}

/** The base as an earlier run built it from the same inputs, or else as `build` does now. That throws if it fails. */
export async function keptBuild(
  workspace: Workspace,
  setUp: SetUp,
  build: () => Promise<Assembly>,
): Promise<Assembly> {
  const { case: theCase, protection } = workspace;
  // A build can read the clock, and what it makes can expire, as a test certificate does.
  const today = new Date().toISOString().slice(0, 10);
  const observed = [[...protection.files], theCase.checks, theCase.faults, theCase.compare];
  const system = [systemStamp(), await headersStamp(workspace.source.files)];
  const key = [theCase.build, stepKey(workspace), setUp.id, system, today, observed];
  const folder = await cached(workspace, 'build', key, async () => {
    const { tree, alterations, built, log } = await build();
    const top = tree.layer.folders.at(-1) as string;
    const record: BuildRecord = { alterations, built, log, binaries: [...tree.binaries] };
    await writeFile(join(top, RECORD), JSON.stringify(record));
    return top;
  });
  const { binaries, ...record } = JSON.parse(await readFile(join(folder, RECORD), 'utf8')) as BuildRecord;
  const layer = cachedLayer(workspace, setUp.layer, folder);
  return { ...record, tree: { workspace, layer, unbuilt: setUp.layer, binaries: new Map(binaries) } };
}
