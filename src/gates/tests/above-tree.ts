import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ABOVE_TREE } from '../../languages/common/testing.ts';
import type { Mount } from '../../sandbox/sandbox.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** Shows, read-only, files of ours that a runner loads from the folder above the tree. */
export async function mountAboveTree(workspace: Workspace, texts: Record<string, string>): Promise<Mount[]> {
  const files = Object.entries(texts);
  if (files.length === 0) return [];
  const folder = workspace.newPath();
  await mkdir(folder);
  for (const [name, text] of files) await writeFile(join(folder, name), text);
  await workspace.sandbox.adopt(folder);
  return files.map(([name]) => ({ source: join(folder, name), target: `${ABOVE_TREE}/${name}` }));
}
