import { dirname } from 'node:path';
import { withPlainLines } from '../verdict/input-text.ts';
import { buildCase } from './build-case.ts';
import type { Case } from './case.ts';
import { fileProblems } from './named-files.ts';
import { type Problem, refusal } from './problem.ts';
import { checkFileSize, readCaseFile } from './read-file.ts';
import { ruleProblems } from './rules.ts';
import { checkShape } from './shape.ts';
import { locate, readValues } from './yaml-values.ts';

/**
 * Reads a case file, or the `case.yaml` in a folder, and checks that the files it names exist.
 * Throws an `InputError` that lists the problems.
 */
export async function loadCase(path: string): Promise<Case> {
  const { file, text } = await readCaseFile(path);
  const draft = draftCase(text, file);
  return draft.finish(await fileProblems(draft.sound, dirname(file)));
}

/** As `loadCase`, without touching the file system. Paths are resolved against the folder of `file`. */
export function parseCase(text: string, file: string): Case {
  checkFileSize(Buffer.byteLength(text), file);
  return draftCase(text, file).finish([]);
}

function draftCase(text: string, file: string) {
  const clean = withPlainLines(text);
  const root = readValues(clean, file);
  const { written, sound, problems } = checkShape(root.value);
  return {
    sound,
    finish(more: Problem[]): Case {
      const mistakes = [...problems, ...ruleProblems(sound), ...more].map((problem) => locate(root, problem));
      if (!written || mistakes.length > 0) throw refusal(file, clean, mistakes);
      return buildCase(written, text, file);
    },
  };
}
