import { createReadStream } from 'node:fs';
import { readlink } from 'node:fs/promises';
import { sumBy } from 'es-toolkit/math';
import { compareTrees, type ListedFile } from './compare-trees.ts';
import { type GitRun, inScratchFolder, runGit } from './git.ts';
import { MAX_CONTENT_BYTES, MAX_PATCH_BYTES } from './limits.ts';

const GIT_MODES = { file: '100644', executable: '100755', symlink: '120000' } as const;

/**
 * The git-style diff that turns one folder into another; empty if they hold the same files.
 * Throws a RangeError past the limits.
 */
export async function diffTrees(request: {
  base: string;
  patched: string;
  signal?: AbortSignal;
}): Promise<Buffer> {
  const { before, after } = await compareTrees(request.base, request.patched, request.signal);
  if (before.length + after.length === 0) return Buffer.alloc(0);
  for (const files of [before, after]) {
    if (sumBy(files, (file) => file.size) > MAX_CONTENT_BYTES) {
      throw new RangeError(`The files that differ pass the limit of ${MAX_CONTENT_BYTES / 2 ** 20} MiB.`);
    }
  }

  // The files go into a bare repository as raw bytes, where no ignore rule or attribute is read.
  return inScratchFolder(async (folder) => {
    const git = (args: string[], options?: Partial<GitRun>) =>
      outputOf({ args: ['--git-dir=.', ...args], folder, signal: request.signal, ...options });
    await git(['init', '--quiet', '--bare', '--template=']);
    await git(
      ['-c', 'core.protectNTFS=false', '-c', 'pack.compression=0', 'fast-import', '--quiet', '--depth=0'],
      {
        input: importStream({ before, after }),
      },
    );
    const format = ['-r', '--patch', '--binary', '--full-index', '--no-renames'];
    return git(['diff-tree', ...format, 'refs/heads/before', 'refs/heads/after'], {
      maxOutputBytes: MAX_PATCH_BYTES,
    });
  });
}

async function outputOf(run: GitRun): Promise<Buffer> {
  const result = await runGit(run);
  if (result.status === 'ok') return result.output;
  if (result.status === 'failed')
    throw new Error(`git could not compare the trees: ${result.message.trim()}`);
  throw new RangeError(`The diff of the trees is larger than the limit of ${MAX_PATCH_BYTES / 2 ** 20} MiB.`);
}

async function* importStream(branches: Record<string, ListedFile[]>): AsyncIterable<Buffer> {
  for (const [branch, files] of Object.entries(branches)) {
    yield Buffer.from(`commit refs/heads/${branch}\ncommitter patchassay <> 0 +0000\ndata 0\n`);
    for (const { path, location, mode, size } of files) {
      yield Buffer.from(`M ${GIT_MODES[mode]} inline "${escapeName(path)}"\ndata ${size}\n`);
      if (mode === 'symlink') yield await readlink(location, 'buffer');
      else if (size > 0) yield* createReadStream(location, { end: size - 1 });
      yield Buffer.from('\n');
    }
  }
}

function escapeName(path: string): string {
  return path.replace(/[^\w./-]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`);
}
