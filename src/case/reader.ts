import { dirname } from 'node:path';
import { z } from 'zod';
import { withPlainLines } from '../verdict/input-text.ts';
import { buildCase } from './build-case.ts';
import type { Case } from './case.ts';
import type { NamedDetector } from './detector-options.ts';
import { fileProblems } from './named-files.ts';
import { type Problem, refusal } from './problem.ts';
import { checkFileSize, readCaseFile } from './read-file.ts';
import { ruleProblems } from './rules.ts';
import type { CaseSchema } from './schema.ts';
import { caseSchema } from './schema.ts';
import { checkShape } from './shape.ts';
import { locate, readValues } from './yaml-values.ts';

export interface CaseReader {
  /**
   * Reads a case file, or the `case.yaml` in a folder, and checks that the files it names exist.
   * Throws an `InputError` that lists the problems.
   */
  loadCase(path: string): Promise<Case>;
  /** As `loadCase`, without touching the file system. Paths are resolved against the folder of `file`. */
  parseCase(text: string, file: string): Case;
  /** The content of `schema/case.schema.json`. Draft 7 is the one that editors support best. */
  jsonSchema(): object;
}

/** @param detectors Those that a probe can name. */
export function caseReader(detectors: NamedDetector[]): CaseReader {
  const schema = caseSchema(detectors);
  return {
    async loadCase(path) {
      const { file, text } = await readCaseFile(path);
      const draft = draftCase(schema, detectors, text, file);
      return draft.finish(await fileProblems(draft.sound, dirname(file)));
    },
    parseCase(text, file) {
      checkFileSize(Buffer.byteLength(text), file);
      return draftCase(schema, detectors, text, file).finish([]);
    },
    jsonSchema: () => z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }),
  };
}

function draftCase(schema: CaseSchema, detectors: NamedDetector[], text: string, file: string) {
  const clean = withPlainLines(text);
  const root = readValues(clean, file);
  const { written, sound, problems } = checkShape(schema, root.value);
  return {
    sound,
    finish(more: Problem[]): Case {
      const mistakes = [...problems, ...ruleProblems(sound, detectors), ...more].map((problem) =>
        locate(root, problem),
      );
      if (!written || mistakes.length > 0) throw refusal(file, clean, mistakes);
      return buildCase(written, text, file);
    },
  };
}
