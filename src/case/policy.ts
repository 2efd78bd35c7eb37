import { z } from 'zod';
import { withPlainLines } from '../verdict/input-text.ts';
import { explainIssues } from './explain-issues.ts';
import { duration, flag, innerPath, integer, list, mapping, oneOrMore, text, word } from './fields.ts';
import { refusal } from './problem.ts';
import { locate, readValues } from './yaml-values.ts';

/** At a repository's root. */
export const POLICY_FILES = ['patchassay.yaml', 'patchassay.yml'];

const KINDS = [
  ...['test', 'reproducer', 'path', 'cleanup', 'new-flaw', 'behavior', 'maintainer', 'analysis'],
  ...['probe', 'fuzz', 'faults', 'compare'],
];

const yesOrNo = flag(z.boolean({ error: '`true` or `false`' })).default(false);
const asList = (value: string | string[]): string[] => [value].flat().map((each) => each.trim());

const schema = mapping('{ version: 1, require: { checks: [test, reproducer] } }', {
  version: text('`1`, the only format that this patchassay reads', /^1$/),
  case: innerPath('the repository', 'security/case.yaml').optional(),
  require: mapping('{ checks: [test, reproducer], noLeads: true }', {
    checks: oneOrMore(word(KINDS), 'one or more kinds of check').transform(asList).default([]),
    fuzzTime: duration().optional(),
    strength: mapping('{ coverage: true, survivors: 0 }', {
      coverage: yesOrNo,
      survivors: integer('the most mutants that may survive, such as `0`', 0, 1000).optional(),
    }).prefault({}),
    noLeads: yesOrNo,
    reviewer: oneOrMore(text('a name'), 'one or more names', 1).transform(asList).default([]),
  }).prefault({}),
  intended: list(
    text("a lead's key, as `patchassay intend` prints it", /^[\da-fA-F]{16}$/).transform((key) =>
      key.toLowerCase(),
    ),
    10_000,
  ).default([]),
});

/** The evidence that a repository asks of every patch. */
export type Policy = z.output<typeof schema> & { text: string };

/** `file` names it in errors. */
export function parsePolicy(written: string, file: string): Policy {
  const clean = withPlainLines(written);
  const root = readValues(clean, file, 'A policy needs `version: 1`.');
  const parsed = schema.safeParse(root.value);
  if (parsed.success) return { ...parsed.data, text: written };
  const problems = explainIssues(parsed.error.issues, root.value, 'The policy');
  throw refusal(
    file,
    clean,
    problems.map((problem) => locate(root, problem)),
  );
}
