// Version 1.0 of the plan that Trail of Bits' post-patch-validation runs.
import { z } from 'zod';
import { MAX_CHECKS } from '../../../case/bounds.ts';
import { word } from '../../../case/fields.ts';

const KINDS = ['control', 'exploit', 'variant', 'behavior', 'regression', 'security', 'suite'] as const;
const STREAMS = ['stdout', 'stderr', 'combined'] as const;

const text = z.string().regex(/^[^\0]*$/, 'must hold no NUL character');
const filled = text.regex(/\S/, 'must not be empty');
const id = z.string().regex(/^[a-z\d][\w.-]{0,63}$/i, 'must be up to 64 letters, digits, `.`, `_` and `-`');
const hash = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[\da-f]{40,64}$/, 'must be a whole hash');
const oneOf = <const Words extends readonly string[]>(words: Words) =>
  word(words, `must be one of ${words.join(', ')}`);

const checkSchema = z
  .looseObject({
    id,
    kind: oneOf(KINDS),
    rationale: text.default(''),
    covers: z.array(text).default([]),
    argv: z.array(text).refine(([program]) => program?.trim(), 'must name a program'),
    cwd: filled
      .refine((path) => !path.startsWith('/') && !path.split('/').includes('..'), 'must stay in the checkout')
      .default('.'),
    env: z.record(z.string().regex(/^[a-z_]\w*$/i), text).default({}),
    timeout_seconds: z.int().min(1).max(3600).default(300),
    compare_stream: oneOf(STREAMS).optional(),
  })
  .refine(({ kind, compare_stream }) => (kind === 'behavior') === (compare_stream !== undefined), {
    path: ['compare_stream'],
    error: 'a behavior check must have one, and no other check may',
  });

export const planSchema = z
  .looseObject({
    schema_version: z.literal('1.0', 'must be "1.0", the only version that can be imported'),
    case_id: id,
    evidence_level: oneOf(['source', 'build', 'runtime']).default('runtime'),
    finding: z.object({ id: filled, summary: filled }),
    repository: filled,
    base_ref: filled,
    expected_base_commit: hash,
    patched_ref: filled.optional(),
    expected_patched_commit: hash.optional(),
    patch_file: filled.optional(),
    expected_patch_sha256: hash,
    changed_files: z.array(text).optional(),
    submodules: z.array(text).default([]),
    checks: z
      .array(checkSchema)
      .min(1, 'must hold a check: fill in the plan first')
      .max(MAX_CHECKS)
      .refine((checks) => new Set(checks.map(({ id }) => id)).size === checks.length, 'must have unique ids'),
  })
  .refine((plan) => (plan.patch_file === undefined) !== (plan.expected_patched_commit === undefined), {
    error: 'must have either patch_file, or patched_ref with expected_patched_commit',
  });

export type ValidationPlan = z.output<typeof planSchema>;
export type PlanCheck = ValidationPlan['checks'][number];

/** The keys that this version of the format does not have. */
export function unknownKeys(plan: ValidationPlan): string[] {
  const beside = (value: object, known: object): string[] =>
    Object.keys(value).filter((key) => !Object.hasOwn(known, key));
  return [
    ...beside(plan, planSchema.shape),
    ...plan.checks.flatMap((check) => beside(check, checkSchema.shape).map((key) => `${check.id}.${key}`)),
  ];
}

export const missingKinds = ({ checks }: ValidationPlan): string[] =>
  KINDS.filter((kind) => !checks.some((check) => check.kind === kind));

export const wordsOf = ({ argv, env }: PlanCheck): string[] => [...argv, ...Object.values(env)];
