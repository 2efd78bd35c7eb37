// The detectors that a probe can name, and the options of each.

import { z } from 'zod';
import { explainIssues } from './explain-issues.ts';
import { integer, mapping, text } from './fields.ts';
import type { Problem } from './problem.ts';

export const DETECTORS = [
  'prototype-pollution',
  'open-redirect',
  'script-url',
  'path-escape',
  'sql-injection',
  'command-injection',
  'code-injection',
  'html-injection',
  'header-injection',
  'private-address',
  'slow-input',
  'crash',
] as const;

export type DetectorName = (typeof DETECTORS)[number];

const MOST_CPU_MS = 60_000;
const ORIGIN = 'an http or https URL, such as `https://app.example`';
const ERROR_TYPE = "an error type's name, such as `TypeError`";
const ERROR_TYPES = 'a list of error type names, such as `[TypeError]`';

const errorType = text(ERROR_TYPE, /^[A-Za-z_$][\w$]*$/);

const OPTIONS: Partial<Record<DetectorName, z.ZodType>> = {
  'open-redirect': mapping('{ origin: https://app.example }', {
    origin: text(ORIGIN, /^https?:\/\/\S+$/)
      .refine((url) => URL.canParse(url), { error: ORIGIN })
      .optional()
      .describe('The site that sends the redirect.'),
  }),
  'path-escape': mapping('{ root: public }', {
    root: text('a folder, such as `public`')
      .optional()
      .describe("The folder to stay in, from the probe's working folder. The default is inferred."),
  }),
  'sql-injection': mapping('{ dialect: mysql }', {
    dialect: z
      .enum(['mysql', 'standard'], { error: '`mysql` or `standard`' })
      .optional()
      .describe('Whether a backslash escapes a quote, as it does in MySQL.'),
  }),
  'slow-input': mapping('{ cpuMs: 100 }', {
    cpuMs: integer(`a whole number of milliseconds from 1 to ${MOST_CPU_MS}, such as \`100\``, 1, MOST_CPU_MS)
      .optional()
      .describe('The CPU time at which one input is too slow. The default is 1000.'),
  }),
  crash: mapping('{ errors: [TypeError] }', {
    errors: z
      .preprocess(
        (value) => (typeof value === 'string' ? [value] : value),
        z.array(errorType, { error: ERROR_TYPES }),
      )
      .optional()
      .describe('Types of thrown error that count as a crash.')
      // One name can stand for a list of one.
      .meta({ type: ['array', 'string'] }),
  }),
};

/** The problems with a probe's `options`, with paths that start at the probe. */
export function optionProblems(detector: DetectorName | undefined, options: object = {}): Problem[] {
  const schema = detector && OPTIONS[detector];
  // As elsewhere in a case, a key with no value counts as absent.
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== null));
  if (schema) {
    const problems = explainIssues(schema.safeParse(given).error?.issues ?? [], given);
    return problems.map((problem) => ({ ...problem, path: ['options', ...problem.path] }));
  }
  if (Object.keys(given).length === 0) return [];
  const message = detector
    ? `The detector \`${detector}\` takes no options. Remove them.`
    : '`options` are for a `detector`, and this probe names none. Add one, or remove them.';
  return [{ path: ['options'], atKey: true, message }];
}

/** The same rules for editors, as JSON Schema. */
export function optionConditions(): object[] {
  return DETECTORS.map((name) => {
    const schema = OPTIONS[name] ?? z.strictObject({});
    const { $schema: _draft, ...options } = z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
    return {
      if: { properties: { detector: { const: name } }, required: ['detector'] },
      // biome-ignore lint/suspicious/noThenProperty: it is JSON Schema's keyword.
      then: { properties: { options } },
    };
  });
}
