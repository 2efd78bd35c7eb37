import { createHash } from 'node:crypto';
import { checkParents } from './check-tree.ts';
import { type BinaryData, type FilePatch, nameOf, PatchRefusal } from './file-patch.ts';
import { cutOff, fitHunks } from './fit-hunks.ts';
import type { FileToPatch } from './git-apply.ts';
import { ALREADY_APPLIED } from './locate-hunk.ts';
import { countBytes, entryAt, isMode, kindAt, type MemoryTree, type TreeFile } from './tree.ts';

export interface FilePlan extends FileToPatch {
  file: FilePatch;
  source: TreeFile;
  mayBeCutOff?: boolean;
}

/** Checks one file's patch against the tree, and says exactly what git is to do. */
export function planFile(file: FilePatch, tree: MemoryTree, repairs: Set<string>): FilePlan {
  const name = nameOf(file);
  const source = sourceOf(file, tree);
  const plan = { name, file, source, content: source.content };
  countBytes(tree, Math.max(source.content.length, file.binary?.resultBytes ?? 0), name);
  if (file.binary) return { ...plan, change: binaryChange(file, file.binary, source.content) };
  if (file.hunks.length === 0) return plan;
  const { lines, mayBeCutOff } = fitHunks(file, source.content, repairs);
  return { ...plan, change: lines.length > 0 ? { hunk: lines } : undefined, mayBeCutOff };
}

/** The file as the plan leaves it, or null if it is deleted. */
export function finishFile(plan: FilePlan, content: Buffer): TreeFile | null {
  const { file, source, change } = plan;
  const { blobs } = file;
  if (plan.mayBeCutOff && blobs) {
    // Made-up ids prove nothing, and those of a new file cannot be told from real ones.
    const trusted = file.from !== null && isBlob(source.content, blobs.old);
    if (trusted && file.to !== null && !isBlob(content, blobs.new)) throw cutOff(file);
  }
  if (file.to === null) {
    if (content.length === 0) return null;
    throw new PatchRefusal(`The patch deletes ${plan.name}, but the file holds more than the patch removes.`);
  }
  const added = file.move || file.binary ? undefined : source.added;
  for (const line of change && 'hunk' in change ? change.hunk : []) {
    if (line[0] === '+') added?.push(line.slice(1));
  }
  return { mode: file.newMode ?? source.mode, content, added };
}

function sourceOf(file: FilePatch, tree: MemoryTree): TreeFile {
  if (file.from === null) return { mode: file.newMode ?? 'file', content: Buffer.alloc(0), added: [] };
  const source = entryAt(tree, file.from);
  if (!source) {
    checkParents(tree, file.from);
    if (kindAt(tree, file.from) !== 'absent') throw new PatchRefusal(`${file.from} is not a regular file.`);
    const seemsDone = file.to === null || (file.move && isMode(kindAt(tree, file.to)));
    throw new PatchRefusal(
      `${file.from} does not exist in the tree.${seemsDone ? ` ${ALREADY_APPLIED}` : ''}`,
    );
  }
  // With no mode, hunks are about a regular file: diff follows symlinks.
  const implied = file.hunks.length > 0 ? 'file' : undefined;
  const isLink = source.mode === 'symlink';
  if ([file.oldMode ?? implied, file.newMode].some((mode) => mode && (mode === 'symlink') !== isLink)) {
    const [real, assumed] = isLink ? ['symlink', 'regular file'] : ['regular file', 'symlink'];
    throw new PatchRefusal(`${file.from} is a ${real}, but the patch treats it as a ${assumed}.`);
  }
  return source;
}

function binaryChange(file: FilePatch, binary: BinaryData, content: Buffer): FileToPatch['change'] {
  const name = nameOf(file);
  const { old = '', new: fresh = '' } = file.blobs ?? {};
  if (![old, fresh].every((id) => /^[0-9a-f]{40}$/.test(id))) {
    throw new PatchRefusal(`The binary patch of ${name} lacks full SHA-1 ids. Use git diff --binary.`);
  }
  if (file.from !== null && !isBlob(content, old)) {
    const hint = isBlob(content, fresh) ? ` ${ALREADY_APPLIED}` : '';
    throw new PatchRefusal(`${name} is not the binary file that the patch was made from.${hint}`);
  }
  // A deletion comes out as an empty file, as it does for text.
  const newBlob = file.to === null ? blobId(Buffer.alloc(0)) : fresh;
  return { binary: binary.lines, oldBlob: blobId(content), newBlob };
}

function isBlob(content: Buffer, id: string): boolean {
  return blobId(content).startsWith(id);
}

function blobId(content: Buffer): string {
  return createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');
}
