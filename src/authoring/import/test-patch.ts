// A benchmark's own tests come as a diff, which a hidden check lays over the tree.
import { shellWord } from '../../languages/common/shell.ts';
import { type FilePatch, PatchRefusal } from '../../patch/file-patch.ts';
import { safePath } from '../../patch/names.ts';
import { readPatch } from '../../patch/read-patch.ts';
import { InputError } from '../../verdict/input-error.ts';

export const TEST_PATCH_FILE = 'hidden/tests.diff';
const NOT_LAID = 126;

export interface Touched {
  /** The paths that it leaves in the tree. */
  written: string[];
  added: string[];
  /** Those of the base that it changes, moves or deletes. */
  altered: string[];
}

/** `name` is what the benchmark calls this diff. */
export function touchedBy(diff: Uint8Array, name: string): Touched {
  try {
    const files = readPatch(diff, new Set()).commits.flat();
    const paths = (chosen: FilePatch[], side: 'from' | 'to'): string[] =>
      chosen.flatMap((file) => (file[side] === null ? [] : safePath(file[side])));
    const renamedOrNew = files.filter(({ from, to }) => from !== to);
    return { written: paths(files, 'to'), added: paths(renamedOrNew, 'to'), altered: paths(files, 'from') };
  } catch (error) {
    throw error instanceof PatchRefusal
      ? new InputError(`Its ${name} cannot be read. ${error.message}`)
      : error;
  }
}

/** A patch may have added a test of the same name. */
export function laying({ added }: Touched): string {
  const clear = added.length > 0 ? `rm -f -- ${added.map(shellWord).join(' ')} && ` : '';
  return `${clear}git apply --whitespace=nowarn "$CASE_DIR/${TEST_PATCH_FILE}" || exit ${NOT_LAID}`;
}

/** Globs that keep these files as the diff expects them, but for those that the real fix changes too. */
export const protecting = (tests: Touched, fix: Touched | undefined): string[] =>
  tests.altered
    .filter((path) => !fix?.altered.includes(path))
    .map((path) => path.replace(/[*?[\]{}()!|\\]/g, '\\$&'));
