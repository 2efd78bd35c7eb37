import { cp, lstat, mkdir, open, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { languageOf } from '../../languages/files.ts';
import { diffTrees } from '../../patch/diff-trees.ts';
import { removeFolder } from '../../sandbox/folders.ts';
import { folderHolding } from '../../sandbox/layers.ts';
import type { Layer, Write } from '../../sandbox/sandbox.ts';
import { selfAndParents } from '../../workspace/alterations.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { AgentWorkspace } from './agent-workspace.ts';

export interface AgentChange {
  /** Absent where nothing changed. */
  patch?: Uint8Array;
  /** New files that are taken for build output. */
  dropped: string[];
}

async function isCompiled({ kind, hostPath }: Write): Promise<boolean> {
  if (kind !== 'file') return false;
  const file = await open(hostPath);
  const { buffer } = await file.read(Buffer.alloc(4), 0, 4, 0).finally(() => file.close());
  return buffer.toString('latin1') === '\x7fELF';
}

async function isAsIn(layer: Layer, { kind, path, hostPath, size }: Write): Promise<boolean> {
  const holder = folderHolding(layer, path);
  if (!holder || kind !== 'file') return false;
  const other = join(holder, 'tree', path);
  const [ours, theirs] = await Promise.all([lstat(hostPath), lstat(other)]);
  return (
    theirs.size === size &&
    (ours.mode & 0o100) === (theirs.mode & 0o100) &&
    (await readFile(hostPath)).equals(await readFile(other))
  );
}

/** The diff from these files of the source to those of the host. */
export async function diffOf(
  workspace: Workspace,
  before: string[],
  after: Pick<Write, 'path' | 'hostPath'>[],
): Promise<Uint8Array | undefined> {
  const folder = workspace.newPath();
  const [base, patched] = [join(folder, 'before'), join(folder, 'after')];
  try {
    for (const each of [base, patched]) await mkdir(each, { recursive: true });
    const asItIs = { verbatimSymlinks: true };
    for (const path of before) await cp(join(workspace.source.folder, path), join(base, path), asItIs);
    for (const { path, hostPath } of after) await cp(hostPath, join(patched, path), asItIs);
    const patch = await diffTrees({ base, patched, signal: workspace.signal });
    return patch.length > 0 ? patch : undefined;
  } finally {
    await removeFolder(folder);
  }
}

/** What a finished run did to the source, as a diff. Throws a RangeError past the limits of a patch. */
export async function changeOf(agentWorkspace: AgentWorkspace, writes: Write[]): Promise<AgentChange> {
  const { workspace, files } = agentWorkspace;
  const dropped: string[] = [];
  const kept: Write[] = [];
  const untouched = new Set<string>();
  for (const write of writes) {
    const { path, kind, hostPath } = write;
    if (kind === 'removed' || [...selfAndParents(path)].some((part) => /(^|\/)\.git$/.test(part))) continue;
    const stats = await lstat(hostPath).catch(() => undefined);
    if (!stats?.isFile() && !stats?.isSymbolicLink()) dropped.push(path);
    else if (files.has(path)) {
      // What `setup` or `build` makes of a source file is not the agent's work.
      if ((await isAsIn(agentWorkspace.layer, write)) || (await isAsIn(agentWorkspace.built, write)))
        untouched.add(path);
      else kept.push(write);
    } else if (
      agentWorkspace.isBuildOutput(path) ||
      folderHolding(agentWorkspace.layer, path) ||
      (await isCompiled(write))
    )
      dropped.push(path);
    // Last, and not for code, since it may cost a run of the tests.
    else if (!languageOf(path) && (await agentWorkspace.testOutput()).has(path)) dropped.push(path);
    else kept.push(write);
  }

  // A write at a parent's path means that the folder is gone, or was made anew.
  const written = new Set(writes.map(({ path }) => path));
  const before = [...files].filter(
    (path) => !untouched.has(path) && [...selfAndParents(path)].some((part) => written.has(part)),
  );
  return { patch: await diffOf(workspace, before, kept), dropped };
}
