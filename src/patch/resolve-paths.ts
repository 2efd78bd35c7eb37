import { posix } from 'node:path';
import { type Commit, type FilePatch, isWholeFile } from './file-patch.ts';
import { safePath, topFolder } from './names.ts';
import { isMode, kindInBase, type MemoryTree } from './tree.ts';

interface Resolution {
  commits: Commit[];
  /** How many files that the patch needs are not there. */
  missing: number;
  guesses: string[];
}

/** Turns the names in headers (`old/f`, `f.orig`, `project/f`) into paths from the tree's root. */
export function resolvePaths(
  commits: Commit[],
  tree: MemoryTree,
  workdir: string | undefined,
  repairs: Set<string>,
): Commit[] {
  let chosen = resolveUnder('', commits, tree);
  const folder = posix.join(workdir ?? '', '.').replace(/\/$/, '');
  if (chosen.missing > 0 && folder !== '.') {
    const inWorkdir = resolveUnder(`${safePath(folder)}/`, commits, tree);
    if (inWorkdir.missing < chosen.missing) {
      chosen = inWorkdir;
      repairs.add(`Read the patch's paths as relative to ${folder}.`);
    }
  }
  for (const guess of chosen.guesses) repairs.add(guess);
  return chosen.commits;
}

function resolveUnder(root: string, commits: Commit[], tree: MemoryTree): Resolution {
  const files = commits.flat();
  const inBase = (path: string) => isMode(kindInBase(tree, root + path));
  const prefixes = comparedFolders(files, inBase);
  const guesses: string[] = [];
  const standIns =
    prefixes.length > 0
      ? prefixes
      : foldersAsPrefixes(files, (path) => kindInBase(tree, root + path) !== 'absent', guesses);
  const strip = (name: string, file: FilePatch) => {
    const prefix = (isUnprefixed(file) ? standIns : prefixes).find((folder) => name.startsWith(folder));
    if (prefix !== undefined) return name.slice(prefix.length);
    const [top = '', ...rest] = name.split('/');
    const isProject = file.fromQuilt && rest.length > 0 && kindInBase(tree, root + top) === 'absent';
    return isProject ? rest.join('/') : name;
  };
  const created = new Set(files.flatMap((f) => (f.to && (!f.from || f.move) ? [strip(f.to, f)] : [])));
  const exists = (path: string) => created.has(path) || inBase(path);

  let missing = 0;
  const resolve = (file: FilePatch): FilePatch => {
    const { from, to } = file;
    if (!from || !to || file.move) {
      if (from && !exists(strip(from, file))) missing++;
      return { ...file, from: from && root + strip(from, file), to: to && root + strip(to, file) };
    }
    const options = candidates(from, to);
    const found = options.find(exists);
    const path = found ?? options[0] ?? to;
    // Hand-written diffs often name a new file on both sides.
    const isNew = file.absent === 'old' || (!found && isWholeFile(file.hunks, '+'));
    if (isNew) created.add(path);
    else if (!found) missing++;
    else if (areUnrelated(from, to)) guesses.push(`Read ${from} and ${to} as one file, ${root}${path}.`);
    return { ...file, from: isNew ? null : root + path, to: file.absent === 'new' ? null : root + path };
  };
  const resolved = commits.map((commit) => commit.map(resolve));
  return { commits: resolved, missing, guesses };
}

/** The folders that were compared, such as `old/` and `new/`. They lead the names of added files too. */
function comparedFolders(files: FilePatch[], inBase: (path: string) => boolean): string[] {
  for (const { from, to, move } of files) {
    if (!from || !to || move || from === to) continue;
    const tail = sharedTail(from, to);
    if (!tail || (!inBase(tail) && (inBase(from) || inBase(to)))) continue;
    return [from, to].map((name) => name.slice(0, -tail.length)).filter(Boolean);
  }
  return [];
}

const isUnprefixed = ({ prefixes }: FilePatch): boolean => prefixes?.length === 0;

/**
 * After `git diff --no-index --no-prefix old new`, an edited file's two folders pass for prefixes. An added,
 * deleted or renamed file still has them in its path.
 */
function foldersAsPrefixes(
  files: FilePatch[],
  exists: (path: string) => boolean,
  guesses: string[],
): string[] {
  const edited = files.find(({ from, to, prefixes }) => from && to && prefixes?.length);
  if (edited?.prefixes) return edited.prefixes;
  if (!files.every(isUnprefixed)) return [];

  const sources = files.flatMap(({ from }) => from ?? []);
  const olds = [...new Set(sources.map(topFolder))];
  const news = [...new Set(files.flatMap(({ to }) => to ?? []).map(topFolder))];
  const folders = [...olds, ...news];
  if (olds.length > 1 || news.length > 1 || olds[0] === news[0]) return [];
  if (folders.some((folder) => folder === '' || exists(folder.slice(0, -1)))) return [];
  // With no old file to go by, any name but the customary one is a folder that the patch adds.
  if (sources.length === 0 ? news[0] !== 'b/' : !sources.map(withoutTop).every(exists)) return [];
  guesses.push(`Dropped ${folders.join(' and ')} from the paths, as the folders that were compared.`);
  return folders;
}

/** What two names for one edited file may stand for, the likeliest first. */
function candidates(from: string, to: string): string[] {
  if (from === to) return [to, to.replace(/^[ab]\//, '')];
  // A backup's name is the longer one: f.orig and f, or f and f.new.
  const names = to.length < from.length ? [to, from] : [from, to];
  const tail = sharedTail(from, to);
  return tail ? [tail, ...names] : [...names, ...names.map(withoutTop)];
}

/** Whoever wrote two such names may have meant a rename, which a plain diff cannot express. */
function areUnrelated(from: string, to: string): boolean {
  const [old, fresh] = [posix.basename(from), posix.basename(to)];
  return !old.startsWith(fresh) && !fresh.startsWith(old);
}

function sharedTail(from: string, to: string): string {
  const [old, fresh] = [from.split('/'), to.split('/')];
  let shared = 0;
  while (shared < old.length && old.at(-1 - shared) === fresh.at(-1 - shared)) shared++;
  return old.slice(old.length - shared).join('/');
}

function withoutTop(name: string): string {
  return name.slice(topFolder(name).length);
}
