import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sumBy } from 'es-toolkit/math';
import { PatchRefusal } from './file-patch.ts';
import { inScratchFolder, runGit } from './git.ts';

export interface FileToPatch {
  name: string;
  content: Buffer;
  change?: { hunk: string[] } | { binary: string[]; oldBlob: string; newBlob: string };
}

/**
 * Gives each job's content after its change. Git sees only regular files with numbers for names,
 * so no path, symlink or `.gitattributes` in a patch can steer it.
 */
export async function gitApply(jobs: FileToPatch[], signal?: AbortSignal): Promise<Buffer[]> {
  if (jobs.every((job) => !job.change)) return jobs.map((job) => job.content);
  return inScratchFolder(async (folder) => {
    jobs.forEach((job, index) => {
      if (job.change) writeFileSync(join(folder, slot(index)), job.content);
    });
    const args = ['apply', '--unidiff-zero', '--whitespace=nowarn'];
    const result = await runGit({ args, folder, input: render(jobs), signal });
    if (result.status === 'failed') throw failure(result.message, jobs);
    return jobs.map((job, index) => (job.change ? readFileSync(join(folder, slot(index))) : job.content));
  });
}

function slot(index: number): string {
  return `slot-${index}`;
}

function* render(jobs: FileToPatch[]): Iterable<Buffer> {
  for (const [index, { change }] of jobs.entries()) {
    if (!change) continue;
    const [old, fresh] = [`a/${slot(index)}`, `b/${slot(index)}`];
    const body =
      'hunk' in change
        ? `--- ${old}\n+++ ${fresh}\n${renderHunk(change.hunk)}`
        : `index ${change.oldBlob}..${change.newBlob}\nGIT binary patch\n${change.binary.join('\n')}\n\n`;
    yield Buffer.from(`diff --git ${old} ${fresh}\n${body}`, 'latin1');
  }
}

function renderHunk(lines: string[]): string {
  const range = (otherSide: string) => {
    const count = sumBy(lines, (line) => (line[0] === otherSide ? 0 : 1));
    return `${Math.min(count, 1)},${count}`;
  };
  const body = lines.map((line) => (line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`));
  return `@@ -${range('+')} +${range('-')} @@\n${body.join('')}`;
}

/** Hunks are exact by now, so a failure that is not about binary data is the machine's, not the patch's. */
function failure(message: string, jobs: FileToPatch[]): Error {
  if (!/binary|delta|inflate/.test(message)) return new Error(`git apply failed: ${message.trim()}`);
  const binary = jobs.filter((job) => job.change && 'binary' in job.change);
  const named =
    jobs[Number(/slot-(\d+)/.exec(message)?.[1])] ?? (binary.length === 1 ? binary[0] : undefined);
  return new PatchRefusal(`The binary data of ${named?.name ?? 'a file'} is damaged or cut off.`);
}
