import { type Mutant, makeMutants } from './mutants.ts';
import { type PatchedFile, writtenLines } from './patched-file.ts';
import { hunksOfCode } from './revert-hunk.ts';
import { readSource } from './source.ts';
import { type Statement, writtenStatements } from './statements.ts';

/** All that the parser tells of a patch, as plain data. */
export interface Survey {
  /** The files in a language that we do not parse, or too large. */
  unread: string[];
  statements: Statement[];
  mutants: Mutant[];
  /** How many more mutants there would be, but for the cap. */
  leftOut: number;
}

export function survey(files: PatchedFile[], mostMutants: number): Survey {
  const sources = files.flatMap((file) => readSource(file) ?? []);
  return {
    unread: files.map(({ path }) => path).filter((path) => !sources.some((source) => source.path === path)),
    statements: sources.flatMap((source) =>
      writtenStatements({ ...source, written: writtenLines({ ...source, hunks: hunksOfCode(source) }) }),
    ),
    ...makeMutants(sources, mostMutants),
  };
}
