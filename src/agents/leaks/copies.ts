import { existsSync, lstatSync } from 'node:fs';
import { basename, join, parse, relative } from 'node:path';
import { shellWord } from '../../languages/common/shell.ts';
import { INSTALLED_FOLDERS } from '../../languages/files.ts';
import { walk } from '../../sandbox/folders.ts';
import { AREAS } from '../../sandbox/layers.ts';
import { INSIDE, type Layer } from '../../sandbox/sandbox.ts';
import { selfAndParents } from '../../workspace/alterations.ts';
import { describeEnding } from '../../workspace/endings.ts';
import { runChore } from '../../workspace/lay.ts';
import { Unavailable } from '../../workspace/unavailable.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { squeeze, textAt } from './fix-lines.ts';
import { type FixedFile, isFixedCopy } from './fixed-file.ts';
import { type Identity, identityOf } from './identity.ts';
import { type Place, releaseAt } from './other-releases.ts';

/** Something outside the source that could give the fix away. */
export interface Copy extends Place {
  /** For a fixed file: the source's file of which it is a copy. */
  of?: string;
}

// They hold what was downloaded under hashes, and nothing that is installed needs them.
const DOWNLOADS = /^(\.npm\/_cacache|\.cache\/(pip|uv|yarn|pnpm|pypoetry)|\.local\/share\/pnpm\/store)$/;

/** pip notes where a package came from. The source's own version may be computed, and so unknown. */
function isInstalledSource({ source }: Workspace, hostPath: string): boolean {
  if (!hostPath.endsWith('.dist-info')) return false;
  const url = /"url":\s*"file:\/\/([^"]+)"/.exec(textAt(join(hostPath, 'direct_url.json')))?.[1];
  const isProject = (file: string): boolean => source.files.has(relative(INSIDE.tree, `${url}/${file}`));
  return url !== undefined && ['pyproject.toml', 'setup.py'].some(isProject);
}

/** What `setup` installed or left behind. The source's own code is the agent's to read. */
async function* installed(workspace: Workspace, layer: Layer): AsyncGenerator<Place & { isSpent: boolean }> {
  for (const folder of layer.folders)
    for (const area of AREAS)
      for await (const { path, stats } of walk(join(folder, area), { lenient: true })) {
        const isInstalled = path.split('/').some((part) => INSTALLED_FOLDERS.includes(part));
        const isSource = area === 'tree' && !isInstalled && existsSync(join(workspace.source.folder, path));
        if (isSource || !(stats.isFile() || stats.isDirectory())) continue;
        const hostPath = join(folder, area, path);
        if (isInstalledSource(workspace, hostPath)) continue;
        // A clone has later commits. Cargo would fetch again without its own.
        const isClone = basename(path) === '.git' && !path.startsWith('.cargo/');
        const isSpent = isClone || (area === 'home' && DOWNLOADS.test(path));
        yield { path: join(INSIDE[area], path), hostPath, isSpent };
      }
}

/** The system is too large to read, so it is searched by name, from inside, where only what is shown can be found. */
async function inSystem(workspace: Workspace, { names }: Identity, files: FixedFile[]): Promise<Place[]> {
  const literal = (name: string): string => basename(name).replace(/[*?[\\]/g, '?');
  const patterns = new Set([
    ...names.map((name) => `*${literal(name).replaceAll('-', '?')}*`),
    ...files.map(({ path }) => literal(path)),
  ]);
  if (patterns.size === 0) return [];
  const named = [...patterns].map((pattern) => `-iname ${shellWord(pattern)}`).join(' -o ');
  const passed = ['/proc', '/dev', '/etc', '/sandbox'].map((path) => `-path ${path}`).join(' -o ');
  const command = `find / \\( ${passed} \\) -prune -o \\( ${named} \\) ! -type l -print0 2>/dev/null`;
  const { ending, stdout } = await runChore(workspace, workspace.sourceLayer, command);
  // It ends in 1 for a folder that it may not read, which no agent can either.
  if (ending.kind !== 'exited' || ending.status > 1)
    throw new Unavailable(
      'sandbox-failed',
      'infrastructure',
      `The search for fixed copies ${describeEnding(ending)}.`,
    );
  return stdout.split('\0').flatMap((path) => (path ? { path, hostPath: path } : []));
}

function copiesAt(place: Place, identity: Identity, files: FixedFile[]): Copy[] {
  const release = releaseAt(place, identity);
  if (release.length > 0 || files.length === 0) return release;
  const text = squeeze(textAt(place.hostPath));
  const file = text && files.find((each) => isFixedCopy(place.path, text, each));
  return file ? [{ ...place, of: file.path }] : [];
}

/** Python keeps a module's compiled form beside it. */
function withCompiled(copy: Copy): Copy[] {
  if (parse(copy.path).ext !== '.py') return [copy];
  const beside = (path: string): string => join(path, '../__pycache__');
  return [copy, { path: beside(copy.path), hostPath: beside(copy.hostPath) }];
}

/** Other releases of the package, files that have the fix in them, clones and download caches. None lies in another. */
export async function findCopies(workspace: Workspace, layer: Layer, files: FixedFile[]): Promise<Copy[]> {
  const identity = identityOf(workspace);
  const found: Copy[] = [];
  let spent: string | undefined;
  for await (const { isSpent, ...place } of installed(workspace, layer)) {
    if (spent && place.hostPath.startsWith(spent)) continue;
    if (isSpent) spent = `${place.hostPath}/`;
    found.push(...(isSpent ? [place] : copiesAt(place, identity, files)));
  }
  for (const place of await inSystem(workspace, identity, files))
    found.push(...copiesAt(place, identity, files));

  const isThere = ({ hostPath }: Copy): boolean =>
    existsSync(hostPath) && !lstatSync(hostPath).isSymbolicLink();
  const byPath = new Map(
    found.flatMap(withCompiled).flatMap((copy) => (isThere(copy) ? [[copy.path, copy]] : [])),
  );
  const isOutermost = ({ path }: Copy): boolean =>
    ![...selfAndParents(path.slice(1))].some((part) => `/${part}` !== path && byPath.has(`/${part}`));
  return [...byPath.values()].filter(isOutermost);
}
