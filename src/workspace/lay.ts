import { chmod, copyFile, lstat, mkdir, readlink, symlink, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { encodeExactly } from '../patch/source-text.ts';
import { INSIDE, type Layer } from '../sandbox/sandbox.ts';
import { succeeded } from './endings.ts';
import { STALE_TIME } from './snapshot.ts';
import { sandboxFailed, Unavailable } from './unavailable.ts';
import type { StepResult, Workspace } from './workspace.ts';

/** One change to a tree: a removal, a copy of a host file or link, or new text. */
export type TreeEdit =
  | { path: string; action: 'remove' }
  | { path: string; action: 'copy'; from: string; isNew?: boolean }
  | { path: string; action: 'write'; text: string; executable?: boolean };

// Inside the sandbox, so that no link which an earlier step left in the tree can steer a write on the host.
const SCRIPT = `xargs -0 -r rm -rf -- < ${INSIDE.input}/paths && cp -RPp ${INSIDE.input}/files/. .`;
const LIMITS = {
  timeoutMs: 600_000,
  memoryBytes: 2 ** 30,
  processes: 256,
  diskBytes: 2 ** 33,
  outputBytes: 2 ** 24,
};

async function stage(edit: TreeEdit, folder: string): Promise<void> {
  if (edit.action === 'remove') return;
  const file = join(folder, edit.path);
  await mkdir(dirname(file), { recursive: true });
  if (edit.action === 'write')
    return writeFile(file, encodeExactly(edit.text), { mode: edit.executable ? 0o755 : 0o644 });
  const stats = await lstat(edit.from);
  if (stats.isSymbolicLink()) return symlink(await readlink(edit.from), file);
  await copyFile(edit.from, file);
  await chmod(file, stats.mode & 0o100 ? 0o755 : 0o644);
  // Were it fresh, a "built" file that a patch brings along would stop make from building the real one.
  if (edit.isNew) await utimes(file, STALE_TIME, STALE_TIME);
}

/** Runs a command of our own, at the tree's root and under none of the case's settings. */
export async function runOwnCommand(
  { sandbox, newPath, signal }: Workspace,
  layer: Layer,
  command: string,
  input?: string,
  limits = LIMITS,
): Promise<StepResult> {
  const mounts = input ? [{ source: input, target: INSIDE.input }] : [];
  const folder = newPath();
  return { ...(await sandbox.run({ command, layer, folder, limits, mounts, signal })), folder };
}

/** Returns a new layer with the edits made. */
export async function lay(workspace: Workspace, layer: Layer, edits: TreeEdit[]): Promise<Layer> {
  if (edits.length === 0) return layer;
  const input = workspace.newPath();
  await mkdir(join(input, 'files'), { recursive: true });
  await writeFile(join(input, 'paths'), edits.map(({ path }) => `./${path}\0`).join(''));
  for (const edit of edits) await stage(edit, join(input, 'files'));
  await workspace.sandbox.adopt(input);

  const { ending, transcript, ...result } = await runOwnCommand(workspace, layer, SCRIPT, input);
  if (succeeded(ending)) return result.layer;
  if (ending.kind !== 'exited')
    throw sandboxFailed('The sandbox failed while laying files over the base.', transcript);
  const summary = 'The patch collides with files that `setup` made.';
  throw new Unavailable('patch-not-applied', 'patch', summary, transcript);
}
