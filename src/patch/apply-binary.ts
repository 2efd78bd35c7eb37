import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { nameOf } from './file-patch.ts';
import { inScratchFolder, runGit } from './git.ts';
import type { FilePlan } from './plan-file.ts';
import { damaged } from './read-binary.ts';

/**
 * Has git apply the plans' binary patches, and sets their `content`. Git sees only regular files with numbers
 * for names, so no path, symlink or `.gitattributes` in a patch can steer it.
 */
export async function applyBinary(all: FilePlan[], signal?: AbortSignal): Promise<void> {
  const plans = all.filter(({ binaryPatch }) => binaryPatch);
  if (plans.length === 0) return;
  await inScratchFolder(async (folder) => {
    for (const [index, { content }] of plans.entries()) writeFileSync(join(folder, slot(index)), content);
    const input = plans.map(({ binaryPatch }, index) =>
      Buffer.from(`diff --git a/${slot(index)} b/${slot(index)}\n${binaryPatch}`, 'latin1'),
    );
    await runGit(['apply'], { folder, input, signal, failure: (message) => failure(message, plans) });
    for (const [index, plan] of plans.entries()) plan.content = readFileSync(join(folder, slot(index)));
  });
}

const slot = (index: number): string => `slot-${index}`;

/** A failure that is not about binary data is the machine's, not the patch's. */
function failure(message: string, plans: FilePlan[]): Error {
  if (!/binary|delta|inflate/.test(message)) return new Error(`git apply failed: ${message}`);
  const named = plans.length === 1 ? plans[0] : plans[Number(/slot-(\d+)/.exec(message)?.[1])];
  return damaged(named ? nameOf(named.file) : 'a file');
}
