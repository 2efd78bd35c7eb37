import { z } from 'zod';
import { explainIssues } from './explain-issues.ts';
import type { Problem } from './problem.ts';

/** What a case needs to know of a detector. */
export interface NamedDetector {
  name: string;
  /** Of a probe's `options`. Left out if it takes none. */
  options?: z.ZodType;
}

/** The problems with a probe's `options`, with paths that start at the probe. */
export function optionProblems(detector: NamedDetector | undefined, options: object = {}): Problem[] {
  const schema = detector?.options;
  // As elsewhere in a case, a key with no value counts as absent.
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== null));
  if (schema) {
    const problems = explainIssues(schema.safeParse(given).error?.issues ?? [], given);
    return problems.map((problem) => ({ ...problem, path: ['options', ...problem.path] }));
  }
  if (Object.keys(given).length === 0) return [];
  const message = detector
    ? `The detector \`${detector.name}\` takes no options. Remove them.`
    : '`options` are for a `detector`, and this probe names none. Add one, or remove them.';
  return [{ path: ['options'], atKey: true, message }];
}

/** The same rules for editors, as JSON Schema. */
export function optionConditions(detectors: NamedDetector[]): object[] {
  return detectors.map(({ name, options: schema = z.strictObject({}) }) => {
    const { $schema: _draft, ...options } = z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
    return {
      if: { properties: { detector: { const: name } }, required: ['detector'] },
      // biome-ignore lint/suspicious/noThenProperty: it is JSON Schema's keyword.
      then: { properties: { options } },
    };
  });
}
