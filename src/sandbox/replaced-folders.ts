import { existsSync, lstatSync, readFileSync, type Stats } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runProgram, SYSTEM_PATH, under, unlessFailing, walk } from './folders.ts';
import type { Area, Layer } from './sandbox.ts';

// A folder that is removed and made anew hides all that lower layers hold at its path. Overlayfs leaves no
// whiteouts for that, only an extended attribute. We note such folders in a file beside the two areas.
const RECORD = 'replaced.json';
const OPAQUE = 'SCHILY.xattr.user.overlay.opaque=y\n';
const TAR = { block: 512, size: 124, sizeEnd: 135, type: 156 };

/** Node cannot read extended attributes. GNU tar can, and unlike getfattr it is always installed. */
async function areOpaque(root: string, paths: Buffer[]): Promise<boolean[]> {
  const args = ['--create', '--file=-', '--format=pax', '--xattrs', '--xattrs-include=user.overlay.opaque'];
  const running = runProgram('tar', [...args, '--no-recursion', '--null', '--files-from=-'], {
    cwd: root,
    env: { PATH: SYSTEM_PATH },
    encoding: 'buffer',
    maxBuffer: Infinity,
  });
  const list = paths.flatMap((path) => [under('.', path), Buffer.alloc(1)]);
  running.child.stdin?.on('error', () => {}).end(Buffer.concat(list));
  const { stdout: archive } = await running;

  const answers: boolean[] = [];
  let attributes = '';
  for (let at = 0; at < archive.length; ) {
    const header = archive.toString('latin1', at, at + TAR.block);
    const size = Number.parseInt(header.slice(TAR.size, TAR.sizeEnd), 8) || 0;
    at += TAR.block;
    if (header[TAR.type] === '5') answers.push(attributes.includes(OPAQUE));
    attributes = header[TAR.type] === 'x' ? archive.toString('latin1', at, at + size) : '';
    at += Math.ceil(size / TAR.block) * TAR.block;
  }
  return answers;
}

/** It fails where a file is in the place of a folder on the way, or the path is too long. */
const look = (path: Buffer): Stats | undefined =>
  unlessFailing(() => lstatSync(path, { throwIfNoEntry: false }));

/** The folders of an overlay's top that stand in place of something below, each as `area/path`. */
export async function findReplaced(below: Layer, top: string, area: Area): Promise<string[]> {
  const root = join(top, area);
  const shared: Buffer[] = [];
  for await (const { rawPath, stats } of walk(root, { lenient: true })) {
    if (!stats.isDirectory()) continue;
    const newest = below.folders.map((folder) => look(under(join(folder, area), rawPath))).findLast(Boolean);
    // A character device is a whiteout: that path was removed already.
    if (newest && !newest.isCharacterDevice()) shared.push(rawPath);
  }
  if (shared.length === 0) return [];
  const opaque = await areOpaque(root, shared);
  return shared.filter((_, index) => opaque[index]).map((path) => `${area}/${path}`);
}

export async function recordReplaced(top: string, paths: string[]): Promise<void> {
  if (paths.length > 0) await writeFile(join(top, RECORD), JSON.stringify(paths));
}

export function readReplaced(folder: string, area: Area): string[] {
  const file = join(folder, RECORD);
  const paths = existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as string[]) : [];
  return paths.filter((path) => path.startsWith(`${area}/`)).map((path) => path.slice(area.length + 1));
}
