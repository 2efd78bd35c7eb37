import { join } from 'node:path';
import { loadCase } from '../../src/case/load.ts';
import { openRig, type Rig } from '../../src/search/drivers/json-driver.ts';
import type { Worker } from '../../src/search/worker/worker.ts';
import { withScratch } from '../../src/workspace/cache.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { type Files, makeCase } from './cases.ts';

/** Opens a case's one probe on its source, for tests below the level of a verdict. */
export async function withProbe<T>(
  probe: object,
  files: Files,
  use: (worker: Worker, rig: Rig) => Promise<T>,
  cover: string[] = [],
) {
  const folder = makeCase({ probes: [probe] }, { 'project/README': '', ...files });
  const subject = await loadCase(folder);
  return withScratch(async (folders) => {
    const workspace = await openWorkspace(subject, subject.source, join(folder, 'store'), folders);
    const rig = await openRig(workspace, subject.probes[0], workspace.sourceLayer);
    return use(rig.workerOn(workspace.sourceLayer, cover), rig).finally(rig.rest);
  });
}
