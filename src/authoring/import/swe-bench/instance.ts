import { z } from 'zod';

const MOST_TESTS = 100_000;

const text = z.string().regex(/^[^\0]*$/, 'must hold no NUL character');
const commit = z
  .string()
  .trim()
  .regex(/^[\da-f]{7,64}$/i, 'must be the hash of a commit');

/** Data sets keep lists and mappings as JSON inside a string, and leave a field out as null or as empty text. */
function decoded(value: unknown): unknown {
  if (typeof value !== 'string') return value ?? undefined;
  try {
    return value.trim() === '' ? undefined : (JSON.parse(value) ?? undefined);
  } catch {
    return value;
  }
}

const optional = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional());

const names = z.array(text, 'must be a list of names, or JSON text that holds one').max(MOST_TESTS);
const tests = names.transform((list) => [...new Set(list.map((name) => name.trim()).filter(Boolean))]);
const oneOrMore = optional(z.union([text.transform((one) => [one]), z.array(text)]));

const installConfig = z.object({
  python: optional(z.coerce.string()),
  pre_install: oneOrMore,
  packages: optional(text),
  reqs_path: oneOrMore,
  pip_packages: oneOrMore,
  install: oneOrMore,
  test_cmd: oneOrMore,
  env_vars: optional(z.record(z.string(), z.union([text, z.number()]).nullable())),
});

const fields = z.object({
  instance_id: z.string(),
  repo: text,
  base_commit: commit,
  patch: optional(z.string()),
  test_patch: z.string().regex(/\S/, 'must not be empty'),
  problem_statement: optional(z.string()),
  FAIL_TO_PASS: z.preprocess(
    decoded,
    tests.refine((list) => list.length > 0, 'must name a test, or nothing shows the flaw'),
  ),
  PASS_TO_PASS: z.preprocess(decoded, tests.default([])),
  environment_setup_commit: optional(commit),
  install_config: z.preprocess(decoded, installConfig.optional()),
  /** The output of `pip freeze`. */
  requirements: optional(z.unknown()),
  eval_script: optional(text),
});

/** Some variants write the two lists' keys in lower case. */
export const instanceSchema = z.preprocess((data) => {
  const { fail_to_pass: FAIL_TO_PASS, pass_to_pass: PASS_TO_PASS, ...rest } = Object(data);
  return { FAIL_TO_PASS, PASS_TO_PASS, ...rest };
}, fields);

export type Instance = z.output<typeof fields>;
