import { createHash } from 'node:crypto';
import { checkParents } from './check-tree.ts';
import { type BinaryData, type FilePatch, nameOf, PatchRefusal } from './file-patch.ts';
import { cutOff, type Fit, fitHunks } from './fit-hunks.ts';
import { ALREADY_APPLIED } from './locate-hunk.ts';
import { damaged } from './read-binary.ts';
import { countBytes, entryAt, isMode, kindAt, type MemoryTree, type TreeFile } from './tree.ts';

export interface FilePlan extends Fit {
  file: FilePatch;
  source: TreeFile;
  /** What git has yet to apply to `content`. */
  binaryPatch?: string;
}

/** Checks one file's patch against the tree, and applies its hunks. */
export function planFile(file: FilePatch, tree: MemoryTree, repairs: Set<string>): FilePlan {
  const source = sourceOf(file, tree);
  const { content } = source;
  const plan = { file, source, content, added: [], mayBeCutOff: false };
  countBytes(tree, Math.max(content.length, file.binary?.resultBytes ?? 0), nameOf(file));
  if (file.binary) return { ...plan, binaryPatch: binaryPatch(file, file.binary, content) };
  return file.hunks.length === 0 ? plan : { ...plan, ...fitHunks(file, content, repairs) };
}

/** The file as the plan leaves it, or null if it is deleted. */
export function finishFile(plan: FilePlan): TreeFile | null {
  const { file, source, content } = plan;
  const { blobs } = file;
  if (plan.mayBeCutOff && blobs) {
    // Made-up ids prove nothing, and those of a new file cannot be told from real ones.
    const trusted = file.from !== null && isBlob(source.content, blobs.old);
    if (trusted && file.to !== null && !isBlob(content, blobs.new)) throw cutOff(file);
  }
  if (file.to === null) {
    if (content.length === 0) return null;
    throw new PatchRefusal(`The patch deletes ${file.from}, but the file holds more than the patch removes.`);
  }
  // At damaged data in any file but its first, git skips the rest of its input and still succeeds.
  if (file.binary && blobs && !isBlob(content, blobs.new)) throw damaged(file.to);
  const added = file.move || file.binary ? undefined : source.added;
  for (const line of plan.added) added?.push(line);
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

function binaryPatch(file: FilePatch, binary: BinaryData, content: Buffer): string {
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
  return `index ${blobId(content)}..${newBlob}\nGIT binary patch\n${binary.lines.join('\n')}\n\n`;
}

function isBlob(content: Buffer, id: string): boolean {
  return blobId(content).startsWith(id);
}

function blobId(content: Buffer): string {
  return createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');
}
