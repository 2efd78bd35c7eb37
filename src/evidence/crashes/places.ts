import { memoize } from 'es-toolkit/function';
import type { Crash, Frame } from '../../languages/common/crash.ts';
import { isSameKind, isStackOverflow, recursionOf } from '../../languages/crash-kinds.ts';
import type { ChangedFile, Hunk } from '../../patch/hunks.ts';
import { baseLines, changedFiles, fileOfFrame } from '../changed-files.ts';
import type { Side } from '../evidence.ts';
import type { PatchedTree, Tree } from '../gate.ts';

/** A frame, placed so that it can be compared across trees. */
export interface PlacedFrame {
  name: string;
  /** Missing outside the project's source, where a line's number cannot be followed through a patch. */
  path?: string;
  /** The line on the base. Missing where the patch changes it. */
  line?: number;
  text: string;
  /** For a line that the patch changes. */
  hunk?: Hunk;
  /** For the patched side of a changed file: that file, and the frame's line in it. */
  inChanged?: { file: ChangedFile; line: number };
}

/** A crash with its frames placed. Frames with no symbols tell nothing across builds, and are left out. */
export interface PlacedCrash {
  crash: Crash;
  stack: PlacedFrame[];
  origin: PlacedFrame[];
  held: PlacedFrame[][];
}

export interface Places {
  onBase(crash: Crash): PlacedCrash;
  onPatched(crash: Crash): PlacedCrash;
}

const ADDRESS = /\+0x[\da-f]+$/;
/** All code goes through such a function, so its caller tells one leak from another. */
const ALLOCATOR = /alloc|dup|new/i;
const ACCESSED = /(\w+)\s*(?:\[|->|\.(?:charAt|substring|get)\()/g;

function throughHunks(hunks: Hunk[], line: number, side: Side): Pick<PlacedFrame, 'line' | 'hunk'> {
  let shift = 0;
  for (const hunk of hunks) {
    const [start, { length }] = side === 'base' ? [hunk.line, hunk.removed] : [hunk.patchedLine, hunk.added];
    if (line < start) break;
    if (line < start + length) return { hunk };
    if (side === 'patched') shift += hunk.removed.length - hunk.added.length;
  }
  return { line: line + shift };
}

/** `paths` are the files whose lines can be followed, and `read` gives one that the patch leaves alone. */
export function placesIn(paths: string[], changed: ChangedFile[], read: (path: string) => string[]): Places {
  const fileNamed = memoize((name: string | undefined): ChangedFile | undefined => {
    const path = fileOfFrame(name, paths);
    const ofPatch = changed.find((each) => each.path === path);
    if (!path || ofPatch) return ofPatch;
    const lines = read(path);
    return { path, before: lines, after: lines, hunks: [] };
  });
  const place = (frame: Frame, side: Side): PlacedFrame => {
    const [{ name, line }, file] = [frame, fileNamed(frame.file)];
    if (!file || !line) return { name, text: '' };
    const text = file[side === 'base' ? 'before' : 'after'][line - 1]?.trim() ?? '';
    const inChanged = side === 'patched' && file.hunks.length > 0 ? { file, line } : undefined;
    return { name, path: file.path, text, inChanged, ...throughHunks(file.hunks, line, side) };
  };
  const placed = (crash: Crash, side: Side): PlacedCrash => {
    const all = (frames: Frame[] = []): PlacedFrame[] =>
      frames.filter(({ name }) => !ADDRESS.test(name)).map((frame) => place(frame, side));
    return { crash, stack: all(crash.stack), origin: all(crash.origin), held: (crash.held ?? []).map(all) };
  };
  return { onBase: (crash) => placed(crash, 'base'), onPatched: (crash) => placed(crash, 'patched') };
}

export function placesOf(tree: Tree | PatchedTree): Places {
  const { workspace } = tree;
  const changed = 'changes' in tree ? changedFiles(tree) : [];
  const laid = new Set('changes' in tree ? tree.changes.flatMap(({ asLaid }) => asLaid?.path ?? []) : []);
  const paths = [...workspace.source.files].filter((path) => !laid.has(path));
  return placesIn([...paths, ...changed.map(({ path }) => path)], changed, (path) =>
    baseLines(workspace, path),
  );
}

export function isSameLine(a: PlacedFrame | undefined, b: PlacedFrame | undefined): boolean {
  if (!a || !b) return false;
  if (!a.path || !b.path) return a.name === b.name;
  if (!a.hunk && !b.hunk) return a.path === b.path && a.line === b.line;
  // A rewritten line stays in its function or its hunk, and a moved one keeps its text.
  const kept = [a.name === b.name, a.hunk === b.hunk, a.text === b.text];
  const isAcrossTrees = (a.inChanged === undefined) !== (b.inChanged === undefined);
  if (!isAcrossTrees) return a.path === b.path && a.name === b.name && a.text === b.text;
  return a.hunk && b.hunk ? kept.includes(true) : a.name === b.name && a.text === b.text;
}

const sharesRecursion = (a: PlacedCrash, b: PlacedCrash): boolean =>
  recursionOf(a.stack).some((one) =>
    recursionOf(b.stack).some((other) => one.name === other.name || isSameLine(one, other)),
  );

/** Whether two stacks begin alike, or allocate alike. Below a line that the patch wrote, they may part. */
function isSameSite([a, aCaller]: PlacedFrame[], [b, bCaller]: PlacedFrame[], withCaller: boolean): boolean {
  if (!isSameLine(a, b)) return false;
  const isRewritten = a?.hunk || b?.hunk;
  if (!withCaller || !aCaller || !bCaller || isRewritten) return true;
  return isSameLine(aCaller, bCaller) || (aCaller.name === bCaller.name && !!aCaller.hunk && !!bCaller.hunk);
}

const isSameAllocation = (a: PlacedFrame[], b: PlacedFrame[]): boolean =>
  isSameSite(a, b, ALLOCATOR.test(a[0]?.name ?? ''));

export const isPlaced = ({ stack }: PlacedCrash): boolean => stack.length > 0;

/**
 * Whether two crashes are one bug. `withCaller` is for crashes of different inputs, since a helper
 * crashes for whichever caller hands it a bad value.
 */
export function isSameBug(a: PlacedCrash, b: PlacedCrash, withCaller = false): boolean {
  if (a.crash.type !== b.crash.type) return false;
  if (!isPlaced(a) || !isPlaced(b)) return !withCaller;
  if (isStackOverflow(a.crash)) return sharesRecursion(a, b);
  if (a.crash.tool !== 'leak') return isSameSite(a.stack, b.stack, withCaller);
  // A leak is direct or not by what happens to point at it.
  return [a.stack, ...a.held].some((stack) => isSameAllocation(stack, b.stack));
}

/** By the report, where it says which memory it was. Otherwise by the names that the two lines reach into. */
export function isSameMemory(a: PlacedCrash, b: PlacedCrash): boolean {
  const [[one], [other]] = [a.stack, b.stack];
  if (a.crash.variable || b.crash.variable) return a.crash.variable === b.crash.variable;
  if (a.origin.length > 0 && b.origin.length > 0) return isSameAllocation(a.origin, b.origin);
  const names = (place?: PlacedFrame): unknown[] =>
    [...(place?.text ?? '').matchAll(ACCESSED)].map(([, name]) => name);
  return one?.name === other?.name && names(one).some((name) => names(other).includes(name));
}

/** Whether a crash is the reported flaw: at its line or in its recursion, or on its memory in its function. */
export function sharesSink(reported: PlacedCrash, other: PlacedCrash): boolean {
  if (!isSameKind(reported.crash, other.crash)) return false;
  if (isSameBug(reported, other)) return true;
  const [[sink], [top]] = [reported.stack, other.stack];
  if (!sink || !top || other.crash.tool === 'leak' || isStackOverflow(other.crash)) return false;
  const isWritten = top.inChanged !== undefined && top.hunk !== undefined;
  return isSameLine(sink, top) || (sink.name === top.name && (isWritten || isSameMemory(reported, other)));
}
