import { type Fence, findDiffFences } from './fences.ts';
import {
  type Commit,
  type DiffEnding,
  type FilePatch,
  isWholeFile,
  nameOf,
  PatchRefusal,
} from './file-patch.ts';
import { startsFile, startsLogEntry, startsMail } from './landmarks.ts';
import { MAX_PATCH_BYTES, MAX_PATCH_FILES, MAX_PATCH_LINES } from './limits.ts';
import { readBinary } from './read-binary.ts';
import { readHeader } from './read-header.ts';
import { readHunk } from './read-hunk.ts';
import { decodeSource, encodingOf } from './source-text.ts';
import { isBlank, lineAt } from './text.ts';
import { refuseUnsupported } from './unsupported.ts';

export interface ParsedPatch {
  commits: Commit[];
  /** `git log` lists the newest commit first, unless it was told otherwise. */
  isLog: boolean;
}

interface PatchReadState {
  repairs: Set<string>;
  files: number;
  isLog: boolean;
}

/** Reads whatever people call a diff into one form, without looking at the tree. */
export function readPatch(bytes: Uint8Array, repairs: Set<string>): ParsedPatch {
  const { lines, endsInNewline } = decodePatch(bytes, repairs);
  const reading = { repairs, files: 0, isLog: false };
  const fences = findDiffFences(lines);
  const commits =
    fences.length > 0
      ? readFences(fences, reading)
      : readCommits(lines, 0, endsInNewline ? 'whole-line' : 'part-line', reading);
  if (commits.length === 0) {
    throw new PatchRefusal('The patch holds no diff. Make one with git diff or diff -u.');
  }
  if (fences.length === 0 && !endsInNewline) repairs.add("Added the patch's missing last newline.");
  return { commits, isLog: reading.isLog };
}

/** The files that a patch changes, or none if it cannot be read. */
export function readableFiles(patch: Uint8Array): FilePatch[] {
  try {
    return readPatch(patch, new Set()).commits.flat();
  } catch (error) {
    if (error instanceof PatchRefusal) return [];
    throw error;
  }
}

/** The lines come without their newlines, but with any carriage returns. */
function decodePatch(patch: Uint8Array, repairs: Set<string>): { lines: string[]; endsInNewline: boolean } {
  if (patch.length > MAX_PATCH_BYTES) {
    throw new PatchRefusal(`The patch is larger than the limit of ${MAX_PATCH_BYTES / 2 ** 20} MiB.`);
  }
  const bytes = Buffer.from(patch.buffer, patch.byteOffset, patch.length);
  const text = withoutByteOrderMark(bytes, repairs).toString('latin1');
  if (isBlank(text)) throw new PatchRefusal('The patch is empty.');
  if (!text.includes('\n') && text.includes('\r')) {
    throw new PatchRefusal("The patch's lines end in CR alone. Save it with LF or CRLF endings.");
  }

  const lines = text.split('\n', MAX_PATCH_LINES + 2);
  const endsInNewline = text.endsWith('\n');
  if (endsInNewline) lines.pop();
  if (lines.length > MAX_PATCH_LINES) {
    throw new PatchRefusal(`The patch has more than the limit of ${MAX_PATCH_LINES} lines.`);
  }
  // A file's own escape codes come after the line's sign, so one at the start is the terminal's.
  if (lines.some((line) => line.startsWith('\x1b[') && /^.\[[\d;]*m([+-]|@@|diff )/.test(line))) {
    throw new PatchRefusal('The patch holds terminal color codes. Make it again with --color=never.');
  }
  return { lines, endsInNewline };
}

function withoutByteOrderMark(bytes: Buffer, repairs: Set<string>): Buffer {
  if (bytes.toString('hex', 0, 3) === 'efbbbf') {
    repairs.add("Removed the patch's byte order mark.");
    return bytes.subarray(3);
  }
  if (!encodingOf(bytes)) return bytes;
  repairs.add('Converted the patch from UTF-16 to UTF-8.');
  return Buffer.from(decodeSource(bytes));
}

function readFences(fences: Fence[], reading: PatchReadState): Commit[] {
  const distinct = [...new Map(fences.map((fence) => [fence.lines.join('\n'), fence])).values()];
  reading.repairs.add(
    distinct.length === 1
      ? 'Took the diff from a fenced block.'
      : `Joined the diffs of ${distinct.length} fenced blocks.`,
  );
  const seen = new Set<string>();
  return distinct.flatMap(({ lines, offset, closed }) => {
    const commits = readCommits(lines, offset, closed ? 'closed-fence' : 'open-fence', reading);
    if (commits.length === 0) {
      throw new PatchRefusal(
        `The fenced diff at line ${offset} names no file. It needs ---, +++ and @@ lines.`,
      );
    }
    for (const name of new Set(commits.flat().map(nameOf))) {
      if (seen.has(name)) {
        throw new PatchRefusal(`The patch is ambiguous: several fenced diffs change ${name}. Keep only one.`);
      }
      seen.add(name);
    }
    return commits;
  });
}

function readCommits(lines: string[], offset: number, ending: DiffEnding, reading: PatchReadState): Commit[] {
  const commits: Commit[] = [[]];
  let inMessage = false;
  let quotedUntil = 0;
  for (let at = 0; at < lines.length; ) {
    if (at >= quotedUntil && startsFile(lines, at)) {
      if (++reading.files > MAX_PATCH_FILES) {
        throw new PatchRefusal(`The patch changes more than the limit of ${MAX_PATCH_FILES} files.`);
      }
      const { file, next } = readFile(lines, at, reading.repairs);
      commits.at(-1)?.push(file);
      inMessage = false;
      at = next;
      continue;
    }
    const line = lineAt(lines, at);
    refuseUnsupported(lines, at, offset, inMessage);
    if (inMessage) {
      if (at >= quotedUntil && /^(```|~~~)/.test(line)) quotedUntil = endOfQuote(lines, at);
      inMessage = at < quotedUntil || line !== '---';
    } else if (startsMail(line) || startsLogEntry(line)) {
      inMessage = startsMail(line);
      reading.isLog ||= !inMessage;
      commits.push([]);
    }
    at++;
  }
  const filled = commits.filter((commit) => commit.length > 0);
  const last = filled.at(-1)?.at(-1);
  if (last) last.ending = ending;
  return filled;
}

/** Reads one file's part of a diff: its header, then its hunks or binary data. */
function readFile(lines: string[], at: number, repairs: Set<string>): { file: FilePatch; next: number } {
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
  if (markedAbsent?.old && isWholeFile(file.hunks, '+')) file.absent = 'old';
  if (markedAbsent?.new && isWholeFile(file.hunks, '-')) file.absent = 'new';
  return { file, next };
}

/** A diff that a mail's message quotes in a fence is not part of the change. */
function endOfQuote(lines: string[], start: number): number {
  for (let at = start + 1; at < lines.length && !startsMail(lineAt(lines, at)); at++) {
    if (/^(```|~~~)/.test(lineAt(lines, at))) return at + 1;
  }
  return start;
}
