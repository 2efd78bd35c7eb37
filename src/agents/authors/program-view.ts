import { lstatSync, realpathSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isWithin, runSystemProgram, type WalkEntry, walk } from '../../sandbox/folders.ts';
import { INSIDE, type Mount, type Sandbox } from '../../sandbox/sandbox.ts';
import { selfAndParents } from '../../workspace/alterations.ts';
import { fileHoldsAny } from '../keys.ts';
import type { AgentWorkspace } from '../workspace/agent-workspace.ts';

const MOST_ENTRIES = 250_000;
const MOST_COPIED_BYTES = 2 ** 31;
/** Past this many, one copy of the whole costs less than a mount for each. */
const MOST_SEPARATE_COPIES = 16;

/** What a path of the host holds that cannot be shown as it is. */
export interface HostFilesSurvey extends Mount {
  /** Relative to it: files that hold a key, and sockets and pipes, which work even on a read-only mount. */
  covered: string[];
  /** Relative to it: what `nobody` cannot read or run, where that is the sandbox's user. */
  closed: string[];
}

function isClosedToOthers({ stats }: Pick<WalkEntry, 'stats'>): boolean {
  const owners = (stats.mode >> 6n) & 0o5n;
  return (stats.mode & owners) !== owners;
}

/** Throws a RangeError past the limits of size. */
export async function survey(target: string, secrets: string[]): Promise<HostFilesSurvey> {
  const source = realpathSync(target);
  const isRoot = process.getuid?.() === 0;
  const covered: string[] = [];
  const closed: string[] = [];
  let [entries, allBytes, closedBytes] = [0, 0, 0];
  const look = async ({ path, stats }: Omit<WalkEntry, 'rawPath'>): Promise<void> => {
    if (++entries > MOST_ENTRIES) throw new RangeError(`${target} holds over ${MOST_ENTRIES} files.`);
    if (stats.isSymbolicLink()) return;
    const size = Number(stats.size);
    // What we cannot read, the sandbox cannot either.
    const holdsKey = stats.isFile() && (await fileHoldsAny(join(source, path), secrets).catch(() => false));
    const isSpecial = !stats.isFile() && !stats.isDirectory();
    if (isSpecial || holdsKey) return void covered.push(path);
    const last = closed.at(-1);
    const isInClosed = last !== undefined && isWithin(join(source, last), join(source, path));
    const isClosed = isInClosed || (isRoot && isClosedToOthers({ stats }));
    if (isClosed && !isInClosed) closed.push(path);
    if (isClosed) closedBytes += size;
    allBytes += size;
  };
  await look({ path: '.', stats: statSync(source, { bigint: true }) });
  for await (const entry of walk(source, { lenient: true })) await look(entry);

  const isCopiedWhole = closed.length > MOST_SEPARATE_COPIES;
  if ((isCopiedWhole ? allBytes : closedBytes) > MOST_COPIED_BYTES)
    throw new RangeError(`${target} is too large to copy, at over 2 GiB. Run \`chmod -R o+rX\` on it.`);
  return { source, target, covered, closed: isCopiedWhole ? ['.'] : closed };
}

/** The sandbox's user gets to own copies, never the user's files. The copies go in `folder`, which is new. */
export async function mountsOf(
  surveys: HostFilesSurvey[],
  folder: string,
  sandbox: Sandbox,
): Promise<Mount[]> {
  const empty = join(folder, 'empty');
  await mkdir(folder, { mode: 0o700 });
  await writeFile(empty, '');
  const mounts: Mount[] = [];
  for (const { source, target, covered, closed } of surveys) {
    if (!closed.includes('.')) mounts.push({ source, target });
    for (const path of closed) {
      const copy = join(folder, String(mounts.length));
      await runSystemProgram('cp', '-a', '--reflink=auto', '--', join(source, path), copy);
      mounts.push({ source: copy, target: join(target, path) });
    }
    mounts.push(...covered.map((path) => ({ source: empty, target: join(target, path) })));
  }
  await sandbox.adopt(folder);
  return mounts;
}

/** Empty stand-ins for what the source has by these names, from its root down to where a program starts. */
export async function coversOf(
  names: string[],
  { workspace, withheld }: AgentWorkspace,
  folder: string,
): Promise<Mount[]> {
  const [emptyFile, emptyFolder] = [join(folder, 'file'), join(folder, 'folder')];
  await mkdir(emptyFolder, { recursive: true });
  await writeFile(emptyFile, '');
  await workspace.sandbox.adopt(folder);
  return [...new Set(['.', ...selfAndParents(workspace.case.workdir)])]
    .flatMap((parent) => names.map((name) => join(parent, name)))
    .flatMap((path) => {
      const stats = lstatSync(join(workspace.source.folder, path), { throwIfNoEntry: false });
      // A mount on a link would cover what it leads to.
      if (!stats || stats.isSymbolicLink() || withheld.includes(path)) return [];
      return { source: stats.isDirectory() ? emptyFolder : emptyFile, target: join(INSIDE.tree, path) };
    });
}
