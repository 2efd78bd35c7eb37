import { stat } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { commandsOf, type Mention, mentionsIn, topFolder } from './commands.ts';
import { didYouMean, namesIn, nearPath } from './nearest.ts';
import { archiveOf, isPackageUrl, isRemote } from './origins.ts';
import { MAX_LISTED, type Path, type Problem, quote } from './problem.ts';
import type { WrittenCase } from './schema.ts';

interface NamedFile {
  path: Path;
  file: string;
  kind: 'file' | 'folder' | 'either';
}

const MOUNTED_FOLDERS = ['checks', 'inputs', 'hidden', '.'];

/** The files that the case names and `folder` does not hold. */
export async function fileProblems(written: Partial<WrittenCase>, folder: string): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const named of namedFiles(written)) {
    const message = await explainFile(named, folder);
    if (message) problems.push({ path: named.path, message });
    if (problems.length > MAX_LISTED) return problems;
  }
  for (const { path, text } of commandsOf(written)) {
    const mentions = mentionsIn(text).filter(({ whole }) => whole);
    for (const mention of new Map(mentions.map((each) => [each.file, each])).values()) {
      const message = await explainMention(mention, folder);
      if (message) problems.push({ path, message });
      if (problems.length > MAX_LISTED) return problems;
    }
  }
  return problems;
}

/** Each file or folder that `seeds`, `corpus` and `benign` name. */
export function listedFiles({
  fuzz = [],
  compare = [],
}: Partial<WrittenCase>): { path: Path; file: string }[] {
  const listed = (path: Path, files: string | string[] = []) =>
    typeof files === 'string'
      ? [{ path, file: files }]
      : files.map((file, index) => ({ path: [...path, index], file }));
  return [
    ...fuzz.flatMap(({ seeds }, index) => listed(['fuzz', index, 'seeds'], seeds)),
    ...fuzz.flatMap(({ corpus }, index) => listed(['fuzz', index, 'corpus'], corpus)),
    ...compare.flatMap(({ benign }, index) => listed(['compare', index, 'benign'], benign)),
  ];
}

function namedFiles(written: Partial<WrittenCase>): NamedFile[] {
  const { source, image, report, reference, firstFix, known = [], probes = [] } = written;
  const named = (path: Path, file: unknown, kind: NamedFile['kind']) =>
    typeof file === 'string' && !isPackageUrl(file) ? [{ path, file, kind }] : [];
  return [
    ...named(['source'], source, 'folder'),
    // A repository may be a bundle, and a patch may be a folder that holds the patched tree.
    ...(typeof source === 'object' && !isRemote(source.git)
      ? named(['source', 'git'], source.git, 'either')
      : []),
    ...named(['image'], image && archiveOf(image)?.file, 'file'),
    ...named(['report'], report, 'file'),
    ...named(['reference'], reference, 'either'),
    ...named(['firstFix'], firstFix, 'either'),
    ...known.flatMap(({ patch }, index) => named(['known', index, 'patch'], patch, 'either')),
    ...listedFiles(written).flatMap(({ path, file }) => named(path, file, 'either')),
    ...probes.flatMap((probe, index) =>
      (['call', 'judge', 'attacks', 'benign'] as const).flatMap((key) =>
        named(['probes', index, key], probe[key], 'file'),
      ),
    ),
  ];
}

async function explainFile({ path, file, kind }: NamedFile, folder: string): Promise<string | undefined> {
  const names = `\`${String(path.findLast((key) => typeof key === 'string'))}\` names ${quote(file)}`;
  const found = await lookUp(resolve(folder, file));
  if (found === 'forbidden') return `${names}, which you may not read. Check its permissions.`;
  if (found === 'missing') {
    const advice = didYouMean(await nearPath(folder, file)) || ' Paths are relative to the case file.';
    return `${names}, which does not exist.${advice}`;
  }
  return kind === 'either' || kind === found
    ? undefined
    : `${names}, which is a ${found}. It must be a ${kind}.`;
}

async function explainMention(mention: Mention, folder: string): Promise<string | undefined> {
  const target = resolve(folder, mention.file);
  const names = `This command names ${quote(`$CASE_DIR/${mention.file}`)}`;
  if ((await lookUp(target)) !== 'missing') {
    if (MOUNTED_FOLDERS.includes(topFolder(mention))) return undefined;
    return `${names}, but \`$CASE_DIR\` holds only \`checks/\`, \`inputs/\` and \`hidden/\`. Move it into one of them.`;
  }
  // A mention ends at a space, but a quoted name may go on.
  const siblings = await namesIn(dirname(target));
  if (siblings.some((name) => name.startsWith(`${basename(target)} `))) return undefined;
  const near = await nearPath(folder, mention.file);
  const advice = didYouMean(near && `$CASE_DIR/${near}`) || " Add it to the case's folder.";
  return `${names}, which does not exist.${advice}`;
}

function lookUp(path: string): Promise<'file' | 'folder' | 'missing' | 'forbidden'> {
  return stat(path).then(
    (stats) => (stats.isDirectory() ? 'folder' : 'file'),
    (error: NodeJS.ErrnoException) => (error.code === 'EACCES' ? 'forbidden' : 'missing'),
  );
}
