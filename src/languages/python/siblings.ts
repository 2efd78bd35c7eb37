import { capturesIn } from '../common/patterns.ts';
import { foldersAt, readIn, type TreeFiles } from '../common/project.ts';

const MANIFESTS = ['pyproject.toml', 'setup.cfg', 'setup.py'];
const REQUIREMENTS = ['', '-dev', '-test'].map((use) => `requirements${use}.txt`);
const NAME = /(?:^|[(,])\s*name\s*=\s*["']?([\w.-]+)/m;
/** A requirement in quotes or on a line of its own, or a key of Poetry's. */
const REQUIRED = /(?:["']|^[ \t]*)([\w.-]+)(?=[ \t]*(?:["'][ \t]*[,\]]|["']?$|[[<>~!@;]|==|= *["'{]))/gm;
const LOCAL_PATH = /(?:^(?:-e +)?|\bpath *= *["'])(?:file:)?(\.\.?\/[^\s"'[]*|\.\.)/gm;

const normalized = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

const textIn = (files: TreeFiles, folder: string, names: string[]): string =>
  names.map((name) => readIn(files, folder, name)).join('\n');

/** Those of `all` that the package requires, by name or by path. */
export function siblingsUsed(files: TreeFiles, folder: string, all: string[]): string[] {
  const declared = textIn(files, folder, [...MANIFESTS, ...REQUIREMENTS]);
  const names = new Set(capturesIn(declared, REQUIRED).map(normalized));
  const paths = foldersAt(folder, capturesIn(declared, LOCAL_PATH));
  const nameOf = (each: string): string => normalized(NAME.exec(textIn(files, each, MANIFESTS))?.[1] ?? '');
  return all.filter((each) => each !== folder && (paths.includes(each) || names.has(nameOf(each))));
}

/** The same, with those that they require in turn. */
export function allSiblingsUsed(files: TreeFiles, folder: string, all: string[]): string[] {
  const found = new Set([folder]);
  for (const each of found) for (const used of siblingsUsed(files, each, all)) found.add(used);
  return [...found].slice(1);
}
