import { type FilePatch, type Mode, PatchRefusal } from './file-patch.ts';
import { readMarker, readName, readNamePair, safePath, topFolder } from './names.ts';
import { lineAt } from './text.ts';

export interface FileHeader {
  file: FilePatch;
  next: number;
  /** The header tells of a change in content, so hunks or binary data must follow. */
  promisesContent: boolean;
  /** Sides that `diff -N` or Subversion marks as not existing. */
  markedAbsent?: { old: boolean; new: boolean };
}

const GIT_FIELD =
  /^(old mode|new mode|new file mode|deleted file mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index) /;
const EMPTY_OR_NO_BLOB = /^(0+$|e69de29|473a0f4)/;

/** Reads a file's header, from its `diff --git` line or else its `---` line. */
export function readHeader(lines: string[], at: number): FileHeader {
  return lineAt(lines, at).startsWith('diff --git ') ? readGitHeader(lines, at) : readPlainHeader(lines, at);
}

function readPlainHeader(lines: string[], at: number): FileHeader {
  const old = readMarker(lineAt(lines, at).slice(4));
  const fresh = readMarker(lineAt(lines, at + 1).slice(4));
  const prefixed = (old.name?.startsWith('a/') ?? true) && (fresh.name?.startsWith('b/') ?? true);
  const path = (name: string | null) => (name === null ? null : safePath(prefixed ? name.slice(2) : name));
  const fromQuilt = !prefixed && !(old.name && fresh.name) && lineAt(lines, at - 2).startsWith('Index: ');
  return {
    file: { from: path(old.name), to: path(fresh.name), hunks: [], fromQuilt },
    next: at + 2,
    promisesContent: true,
    markedAbsent: { old: old.markedAbsent, new: fresh.markedAbsent },
  };
}

function readGitHeader(lines: string[], at: number): FileHeader {
  const fields = new Map<string, string>();
  let next = at + 1;
  for (; ; next++) {
    const key = GIT_FIELD.exec(lineAt(lines, next))?.[1];
    if (!key) break;
    fields.set(key, lineAt(lines, next).slice(key.length + 1));
  }
  const hasMarkers = lineAt(lines, next).startsWith('--- ') && lineAt(lines, next + 1).startsWith('+++ ');
  const markers = hasMarkers ? [0, 1].map((i) => readMarker(lineAt(lines, next + i).slice(4)).name) : [];

  const move = (['rename', 'copy'] as const).find((kind) => fields.has(`${kind} from`));
  const pair = lineAt(lines, at).slice('diff --git '.length);
  const { from, to, prefixes } = move
    ? movedNames(pair, fields.get(`${move} from`) ?? '', fields.get(`${move} to`) ?? '')
    : gitNames(pair, markers);
  const [, oldBlob, newBlob, mode] = /^(\w+)\.\.(\w+)(?: (\d+))?/.exec(fields.get('index') ?? '') ?? [];
  const file: FilePatch = {
    from: fields.has('new file mode') || markers[0] === null ? null : safePath(from),
    to: fields.has('deleted file mode') || markers[1] === null ? null : safePath(to),
    move,
    prefixes,
    oldMode: readMode(fields.get('old mode') ?? fields.get('deleted file mode') ?? mode, to),
    newMode: readMode(fields.get('new mode') ?? fields.get('new file mode'), to),
    blobs: oldBlob && newBlob ? { old: oldBlob, new: newBlob } : undefined,
    hunks: [],
  };
  const complete = isCompleteWithoutContent(file, fields.get('similarity index'), next >= lines.length);
  return { file, next: hasMarkers ? next + 2 : next, promisesContent: hasMarkers || !complete };
}

interface GitNames {
  from: string;
  to: string;
  prefixes?: string[];
}

function movedNames(pair: string, from: string, to: string): GitNames {
  return { from: readName(from), to: readName(to), prefixes: pair === `${from} ${to}` ? [] : undefined };
}

function gitNames(pair: string, [old, fresh]: (string | null)[]): GitNames {
  const names: [string, string] | undefined = old && fresh ? [old, fresh] : readNamePair(pair);
  if (!names)
    throw new PatchRefusal('A "diff --git" line does not name two files. The patch may be cut off.');
  const [from, to] = names;
  const prefixes = names.map(topFolder);
  const [oldPrefix, newPrefix] = prefixes;
  // Any prefixes that git writes differ from each other, so equal ones are part of the path.
  if (!oldPrefix || !newPrefix || oldPrefix === newPrefix) return { from, to, prefixes: [] };
  for (const name of names) safePath(name);
  return { from: from.slice(oldPrefix.length), to: to.slice(newPrefix.length), prefixes };
}

function readMode(text: string | undefined, name: string): Mode | undefined {
  const octal = text?.trim();
  if (octal === undefined) return undefined;
  if (octal === '120000') return 'symlink';
  if (/^100[0-7]{3}$/.test(octal)) return Number.parseInt(octal, 8) & 0o100 ? 'executable' : 'file';
  if (octal === '160000') throw new PatchRefusal(`${name} is a submodule, which a patch may not change.`);
  throw new PatchRefusal(`${name} has an unknown file mode, ${JSON.stringify(octal.slice(0, 20))}.`);
}

function isCompleteWithoutContent(file: FilePatch, similarity: string | undefined, atEnd: boolean): boolean {
  if (file.blobs) {
    const { old, new: fresh } = file.blobs;
    return old === fresh || (EMPTY_OR_NO_BLOB.test(old) && EMPTY_OR_NO_BLOB.test(fresh));
  }
  if (file.move) return similarity === undefined || similarity.startsWith('100');
  if (file.from === null || file.to === null) return !atEnd;
  return file.newMode !== undefined;
}
