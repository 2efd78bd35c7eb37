import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Check } from '../../case/case.ts';
import { ABOVE_TREE } from '../../languages/common/testing.ts';
import { formatNamed } from '../../languages/formats.ts';
import type { Mount } from '../../sandbox/sandbox.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** Shows, read-only, the files of ours that a check's runner loads to report in its format. */
export async function mountFormatFiles(workspace: Workspace, { format }: Check): Promise<Mount[]> {
  const files = Object.entries(formatNamed(format)?.files?.() ?? {});
  if (files.length === 0) return [];
  const folder = workspace.newPath();
  await mkdir(folder);
  for (const [name, text] of files) await writeFile(join(folder, name), text);
  await workspace.sandbox.adopt(folder);
  return files.map(([name]) => ({ source: join(folder, name), target: `${ABOVE_TREE}/${name}` }));
}
