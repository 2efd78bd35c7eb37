import { readIn, upFrom } from '../../languages/common/project.ts';
import { readPackageJson } from '../../languages/javascript/package-managers.ts';
import type { Repository } from '../../verify/repository/describe.ts';
import { cStubs } from './stubs/c.ts';
import { goStubs } from './stubs/go.ts';
import { javaStubs } from './stubs/java.ts';
import { type Dialect, javascriptStubs } from './stubs/javascript.ts';
import { pythonStubs } from './stubs/python.ts';
import { rustStubs } from './stubs/rust.ts';
import type { Brief, Stubs } from './stubs/stubs.ts';

function dialectOf({ files, workdir }: Repository): Dialect {
  // Many JavaScript packages keep a tsconfig.json only to check their declarations.
  const sources = [...files.paths].filter(
    (path) => upFrom(path).includes(workdir) && !/\.d\.[cm]?ts$/.test(path),
  );
  const countOf = (pattern: RegExp): number => sources.filter((path) => pattern.test(path)).length;
  if (countOf(/\.[cm]?tsx?$/) > countOf(/\.[cm]?jsx?$/)) return 'typescript';
  const manifest: object = readPackageJson(files, workdir);
  return 'type' in manifest && manifest.type === 'module' ? 'module' : 'commonjs';
}

const STUBS: Record<string, (brief: Brief, repository: Repository) => Stubs> = {
  javascript: (brief, repository) => javascriptStubs(dialectOf(repository), brief),
  python: pythonStubs,
  c: cStubs,
  go: goStubs,
  java: javaStubs,
  rust: (brief, { files, workdir }) =>
    rustStubs(brief, /^\s*\[package\]/m.test(readIn(files, workdir, 'Cargo.toml'))),
};

/** A project in another language gets JavaScript, which is always at hand and can start any program. */
export const stubsFor = (repository: Repository, brief: Brief): Stubs =>
  STUBS[repository.project?.language ?? '']?.(brief, repository) ??
  javascriptStubs(dialectOf(repository), brief);
