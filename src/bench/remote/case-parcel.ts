import { existsSync, realpathSync, statSync } from 'node:fs';
import { copyFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import type { Case } from '../../case/case.ts';
import { isWithin } from '../../sandbox/folders.ts';
import { withScratch } from '../../workspace/cache.ts';
import { takeSnapshot } from '../../workspace/snapshot.ts';
import { commitOf } from '../../workspace/sources/revisions.ts';
import { git, repositoryRoot } from '../../workspace/sources/run-git.ts';
import { pack } from './archive.ts';

const FILES = 'files';
const DESCRIPTION = 'case.json';

/** The case with each of its paths on the host changed. Package URLs and remotes stay. */
function mapPaths(theCase: Case, change: (path: string) => string): Case {
  const { file, folder, report, reference, firstFix, known, source, image } = theCase;
  const moved = (origin: string): string => (isAbsolute(origin) ? change(origin) : origin);
  return {
    ...theCase,
    file: moved(file),
    folder: moved(folder),
    image: image && { ...image, location: moved(image.location) },
    report: report && moved(report),
    reference: reference && moved(reference),
    firstFix: firstFix && moved(firstFix),
    known: known.map((each) => ({ ...each, patch: moved(each.patch) })),
    source:
      source.kind === 'folder'
        ? { ...source, path: moved(source.path) }
        : source.kind === 'git'
          ? { ...source, repository: moved(source.repository) }
          : source,
  };
}

/** What grading and agents read, and nothing else of the case's folder. */
function partsOf(theCase: Case): string[] {
  const { file, folder, report, reference, firstFix, known, source, probes } = theCase;
  const lists = probes
    .flatMap(({ attacks, benign }) => [attacks, benign])
    .flatMap((each) => ('file' in each ? each.file : []));
  return [
    ...(source.kind === 'folder' ? [source.path] : []),
    ...[file, theCase.image?.location, report, reference, firstFix, ...known.map(({ patch }) => patch)],
    ...['checks', 'inputs', 'hidden', ...lists].map((name) => join(folder, name)),
  ].filter((path): path is string => path !== undefined && isAbsolute(path) && existsSync(path));
}

async function copyPart(from: string, to: string): Promise<void> {
  // It came along with a folder around it.
  if (existsSync(to)) return;
  if (statSync(from).isDirectory()) return void (await takeSnapshot(from, to, () => false));
  await mkdir(dirname(to), { recursive: true });
  await copyFile(from, to);
}

/** One commit and its past, with no later fix, hook or setting. */
async function copyRepository(from: string, commit: string, to: string): Promise<void> {
  await mkdir(to, { recursive: true });
  await git(to, ['init', '--quiet', '--template=']);
  await git(to, ['fetch', '--quiet', '--update-shallow', '--no-write-fetch-head', '--', from, commit]);
}

async function withRealPaths(theCase: Case): Promise<Case> {
  const real = mapPaths(theCase, (path) => realpathSync(path));
  const { source } = real;
  // A link in place of the case's file must not take it out of its folder.
  const file = join(real.folder, basename(theCase.file));
  if (source.kind !== 'git' || !isAbsolute(source.repository)) return { ...real, file };
  const repository = (await repositoryRoot(source.repository)) ?? source.repository;
  return { ...real, file, source: { ...source, repository, rev: await commitOf(repository, source.rev) } };
}

/** The parts keep their places among each other, which is how a case's answers are told from its source. */
export async function packCase(given: Case): Promise<Buffer> {
  const theCase = await withRealPaths(given);
  const { source } = theCase;
  const local = source.kind === 'git' && isAbsolute(source.repository) ? source : undefined;
  const parts = partsOf(theCase).sort((a, b) => a.length - b.length);
  let root = theCase.folder;
  for (const path of [...parts, ...(local ? [local.repository] : [])])
    while (!isWithin(root, path)) root = dirname(root);

  return withScratch(async ({ scratch }) => {
    const placeOf = (path: string): string => join(scratch, FILES, relative(root, path));
    for (const part of parts) await copyPart(part, placeOf(part));
    if (local) await copyRepository(local.repository, local.rev, placeOf(local.repository));
    const described = mapPaths(theCase, (path) => join('/', relative(root, path)));
    await writeFile(join(scratch, DESCRIPTION), JSON.stringify(described));
    return pack(scratch);
  });
}

export async function readPackedCase(folder: string): Promise<Case> {
  const described = JSON.parse(await readFile(join(folder, DESCRIPTION), 'utf8')) as Case;
  return mapPaths(described, (path) => resolve(folder, FILES, `.${path}`));
}
