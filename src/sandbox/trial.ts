import { join } from 'node:path';
import { createEmptyLayer } from './layers.ts';
import type { Sandbox, SandboxLimits, SandboxResult } from './sandbox.ts';

export const TRIAL_LIMITS: SandboxLimits = {
  timeoutMs: 30_000,
  memoryBytes: 2 ** 28,
  processes: 256,
  diskBytes: 2 ** 20,
  outputBytes: 2 ** 16,
};

// What patches are laid and checks are run with. An image that lacked one would get the patch blamed.
const PROGRAMS = 'cat cp env find mkdir rm sleep timeout xargs';
export const HAS_PROGRAMS = `for name in ${PROGRAMS}; do
  command -v $name >/dev/null || { echo "the image has no $name" >&2; exit 1; }
done`;

/** Runs a command in an empty tree. Gives the result, and why it failed if it did. */
export async function runTrial(
  sandbox: Sandbox,
  folder: string,
  command: string,
): Promise<SandboxResult & { failure?: string }> {
  const layer = createEmptyLayer(join(folder, 'empty'));
  await sandbox.adopt(folder);
  const result = await sandbox.run({
    command,
    layer,
    folder: join(folder, `trial-${sandbox.isolation.layers}`),
    limits: TRIAL_LIMITS,
  });
  const { ending, stderr } = result;
  if (ending.kind === 'exited' && ending.status === 0) return result;
  const reason = ending.kind === 'sandbox-failed' ? ending.reason : 'a trial command failed';
  return { ...result, failure: stderr.trim() || reason };
}
