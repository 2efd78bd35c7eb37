import { dirname } from 'node:path';
import { z } from 'zod';
import { withPlainLines } from '../verdict/input-text.ts';
import { buildCase } from './build-case.ts';
import type { Case } from './case.ts';
import type { NamedDetector } from './detector-options.ts';
import { explainIssues } from './explain-issues.ts';
import { fileProblems } from './named-files.ts';
import { type Problem, quote, refusal } from './problem.ts';
import { checkFileSize, readCaseFile } from './read-file.ts';
import { ruleProblems } from './rules.ts';
import { type CaseSchema, caseSchema, type WrittenCase } from './schema.ts';
import { locate, readValues } from './yaml-values.ts';

/** @param detectors Those that a probe can name. */
export function caseReader(detectors: NamedDetector[]) {
  const schema = caseSchema(detectors);
  return {
    /**
     * Reads a case file, or the `case.yaml` in a folder, and checks that the files it names exist.
     * Throws an `InputError` that lists the problems.
     */
    async loadCase(path: string): Promise<Case> {
      const { file, text } = await readCaseFile(path);
      const draft = draftCase(schema, detectors, text, file);
      return draft.finish(await fileProblems(draft.sound, dirname(file)));
    },
    /** As `loadCase`, without touching the file system. Paths are resolved against the folder of `file`. */
    parseCase(text: string, file: string): Case {
      checkFileSize(Buffer.byteLength(text), file);
      return draftCase(schema, detectors, text, file).finish([]);
    },
    /** The content of `schema/case.schema.json`. Draft 7 is the one that editors support best. */
    jsonSchema: (): object => z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }),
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

interface ValueShape {
  /** Set when the whole file has the right shape. */
  written?: WrittenCase;
  /**
   * The parts that have it, so that one pass can report their other problems too. A broken key is
   * `undefined`. A broken item is a hole, which `flatMap` skips without moving the others.
   */
  sound: Partial<WrittenCase>;
  problems: Problem[];
}

function checkShape(caseSchema: CaseSchema, data: unknown): ValueShape {
  const fields = new Map(typeof data === 'object' && data !== null ? Object.entries(data) : []);
  const version: unknown = fields.get('version');
  // The rest of a later format cannot be judged by this one's rules.
  if (typeof version === 'string' && Number(version) !== 1) {
    const message = `This patchassay reads \`version: 1\`. Version ${quote(version)} needs a newer patchassay: upgrade, or write \`version: 1\`.`;
    return { sound: {}, problems: [{ path: ['version'], message }] };
  }
  const result = caseSchema.safeParse(data);
  if (result.success) return { written: result.data, sound: result.data, problems: [] };
  return { sound: soundParts(caseSchema, fields), problems: explainIssues(result.error.issues, data) };
}

function soundParts(caseSchema: CaseSchema, fields: Map<string, unknown>): Partial<WrittenCase> {
  const parts: Record<string, unknown> = {};
  for (const [key, schema] of Object.entries(caseSchema.shape)) {
    if (!fields.has(key)) continue;
    const value = fields.get(key);
    const { data, error } = schema.safeParse(value);
    parts[key] = data;
    if (!error || !Array.isArray(value) || error.issues.some(({ path }) => path.length === 0)) continue;
    const items: unknown[] = [];
    value.forEach((item, index) => {
      const alone = schema.safeParse([item]).data;
      if (Array.isArray(alone)) items[index] = alone[0];
    });
    parts[key] = items;
  }
  return parts;
}
