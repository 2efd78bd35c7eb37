import { type FilePatch, isWholeFile, nameOf } from './file-patch.ts';
import { readBinary } from './read-binary.ts';
import { readHeader } from './read-header.ts';
import { readHunk } from './read-hunk.ts';
import { PatchRefusal } from './refusal.ts';
import { lineAt } from './text.ts';

/** Reads one file's part of a diff: its header, then its hunks or binary data. */
export function readFile(
  lines: string[],
  at: number,
  repairs: Set<string>,
): { file: FilePatch; next: number } {
  const header = readHeader(lines, at);
  const { file, markedAbsent } = header;
  const name = nameOf(file);
  let { next } = header;
  if (name === '') throw new PatchRefusal('A file header has /dev/null on both sides.');
  if (lines[at]?.endsWith('\r')) repairs.add("Converted the patch's CRLF line endings.");

  if (/^Binary files .+ differ$/.test(lineAt(lines, next))) {
    throw new PatchRefusal(`The patch lacks the content of the binary file ${name}. Use git diff --binary.`);
  }
  if (lineAt(lines, next) === 'GIT binary patch') {
    const read = readBinary(lines, next + 1, name);
    return { file: { ...file, binary: read.binary }, next: read.next };
  }
  while (/^@@(?!@)/.test(lineAt(lines, next))) {
    const read = readHunk(lines, next, `Hunk ${file.hunks.length + 1} of ${name}`, repairs);
    if (read.hunk.counts === 'wrong') repairs.add(`Corrected the hunk line counts for ${name}.`);
    file.hunks.push(read.hunk);
    next = read.next;
  }
  if (header.promisesContent && file.hunks.length === 0) {
    throw new PatchRefusal(`The patch has a header for ${name} but no hunk. It may be cut off.`);
  }

  // A real file may be dated 1970 too, so the hunk has to agree.
  if (markedAbsent.old && isWholeFile(file.hunks, '+')) file.absent = 'old';
  if (markedAbsent.new && isWholeFile(file.hunks, '-')) file.absent = 'new';
  return { file, next };
}
