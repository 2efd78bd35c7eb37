import { decodePatch } from './decode.ts';
import { type Fence, findDiffFences } from './fences.ts';
import { type Commit, type DiffEnding, type FilePatch, nameOf } from './file-patch.ts';
import { startsFile, startsLogEntry, startsMail } from './landmarks.ts';
import { MAX_PATCH_FILES } from './limits.ts';
import { readFile } from './read-file.ts';
import { PatchRefusal } from './refusal.ts';
import { lineAt } from './text.ts';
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

/** A diff that a mail's message quotes in a fence is not part of the change. */
function endOfQuote(lines: string[], start: number): number {
  for (let at = start + 1; at < lines.length && !startsMail(lineAt(lines, at)); at++) {
    if (/^(```|~~~)/.test(lineAt(lines, at))) return at + 1;
  }
  return start;
}
