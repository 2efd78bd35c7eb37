import { explainIssues } from './explain-issues.ts';
import { type Problem, quote } from './problem.ts';
import type { CaseSchema, WrittenCase } from './schema.ts';

export interface ValueShape {
  /** Set when the whole file has the right shape. */
  written?: WrittenCase;
  /**
   * The parts that have it, so that one pass can report their other problems too. A broken key is
   * `undefined`. A broken item is a hole, which `flatMap` skips without moving the others.
   */
  sound: Partial<WrittenCase>;
  problems: Problem[];
}

export function checkShape(caseSchema: CaseSchema, data: unknown): ValueShape {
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
