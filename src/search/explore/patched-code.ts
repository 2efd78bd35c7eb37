import { join } from 'node:path';
import { memoize } from 'es-toolkit/function';
import { range } from 'es-toolkit/math';
import type { PatchedTree } from '../../evidence/gate.ts';
import { INSTALLED_FOLDERS, languageOf } from '../../languages/files.ts';
import { hunksBetween } from '../../patch/hunks.ts';
import { readPlainFile } from '../../workspace/plan.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { DictionarySource } from '../inputs/dictionary/dictionary.ts';

const MOST_COVERED_FILES = 3000;
const MOST_READ_FILES = 40;
// Built, and documentation.
const UNREADABLE = /\.min\.js$|\.(map|md|rst|txt|html|json|lock|ya?ml|d\.ts)$/i;

/** The patched tree's code, as the search sees it. A file goes by its index in `paths`. */
export interface PatchedCode {
  paths: string[];
  /** The tree's other files, which a path may lead to. */
  dataFiles: string[];
  /** The files to draw words from: those that the patch changed, and those that the given inputs ran. */
  read(covered: Set<string>): DictionarySource[];
  /** Whether some of every source file that the patch changed ran. */
  ranPatch(covered: Set<string>): boolean;
  /** Null where coverage names no lines: for a command, for TypeScript, or if no file of the tree ran. */
  countLines(covered: Set<string>): { coveredLines: number | null; coveredChangedLines: number | null };
}

const parsePlace = (place: string): number[] => place.split(':').map(Number);

const isInstalled = (path: string): boolean =>
  path.split('/').some((part) => INSTALLED_FOLDERS.includes(part));

/** A file's lines with the patch, from `laidFrom` if it changes the file, and which of them it wrote. */
function readCode({ source }: Workspace, path: string, laidFrom?: string): Omit<DictionarySource, 'ran'> {
  const linesOf = (file: string): string[] => readPlainFile(file).split(/\r?\n/);
  const before = source.files.has(path) ? linesOf(join(source.folder, path)) : [];
  const lines = laidFrom ? linesOf(laidFrom) : before;
  const written = hunksBetween(before, lines).flatMap(({ patchedLine, added }) =>
    range(patchedLine, patchedLine + added.length),
  );
  return { lines, changed: new Set(written) };
}

export function patchedCode({ workspace, changes }: PatchedTree): PatchedCode {
  const laid = new Map(
    changes.flatMap(({ path, asLaid }) =>
      asLaid?.action === 'copy' && !UNREADABLE.test(path) ? [[path, asLaid.from]] : [],
    ),
  );
  const own = [...workspace.source.files].filter((path) => !isInstalled(path));
  const isProduct = (path: string): boolean =>
    languageOf(path) !== undefined && !workspace.protection.covers(path) && !isInstalled(path);
  const paths = [...new Set([...laid.keys(), ...own.filter(isProduct)])].slice(0, MOST_COVERED_FILES);
  const fileAt = memoize((index: number) => {
    const path = paths[index] ?? '';
    return readCode(workspace, path, laid.get(path));
  });

  return {
    paths,
    dataFiles: own.filter((path) => !languageOf(path)).slice(0, MOST_COVERED_FILES),
    read(covered) {
      const places = [...covered].map(parsePlace) as [file: number, line: number][];
      const run = [...new Set(places.map(([file]) => file))].sort((a, b) => a - b);
      const ranIn = (index: number): Set<number> =>
        new Set(places.flatMap(([file, line]) => (file === index ? [line] : [])));
      // A file of constants runs only as it loads, so a small patch is read whole.
      const changed = laid.size <= MOST_READ_FILES / 2 || run.length === 0 ? range(laid.size) : [];
      return [...new Set([...run, ...changed])]
        .slice(0, MOST_READ_FILES)
        .map((index) => ({ ...fileAt(index), ran: ranIn(index) }));
    },
    ranPatch(covered) {
      const run = new Set([...covered].map((place) => paths[parsePlace(place)[0] ?? -1]));
      const changed = [...laid.keys()].filter(isProduct);
      return changed.length > 0 && changed.every((path) => run.has(path));
    },
    countLines(covered) {
      const lines = [...new Set([...covered].map((place) => place.replace(/:\d+$/, '')))]
        .map(parsePlace)
        .filter(([, line]) => line);
      if (lines.length === 0) return { coveredLines: null, coveredChangedLines: null };
      const isChanged = ([index = -1, line = 0]: number[]): boolean =>
        index < laid.size && fileAt(index).changed.has(line);
      return { coveredLines: lines.length, coveredChangedLines: lines.filter(isChanged).length };
    },
  };
}
