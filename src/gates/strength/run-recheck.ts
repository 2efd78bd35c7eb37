import type { Tree } from '../../evidence/gate.ts';
import type { Recheck } from '../../evidence/recheck.ts';
import { Unavailable } from '../../workspace/unavailable.ts';

const HANGS = 'it hangs';

/** Runs a recheck once. Past `limitMs` it is stopped, and that is a difference. */
export async function runRecheck(recheck: Recheck, tree: Tree, limitMs?: number): Promise<string[]> {
  const { workspace } = tree;
  const limit = limitMs === undefined ? undefined : AbortSignal.timeout(Math.ceil(limitMs));
  const signal = AbortSignal.any([limit, workspace.signal].filter((each) => each !== undefined));
  try {
    return await recheck.differences({ ...tree, workspace: { ...workspace, signal } });
  } catch (error) {
    if (limit?.aborted && !workspace.signal?.aborted) return [HANGS];
    if (error instanceof Unavailable && error.blame !== 'infrastructure')
      return [`it cannot be run (${error.code})`];
    throw error;
  }
}
