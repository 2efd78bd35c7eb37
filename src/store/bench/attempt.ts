import { z } from 'zod';
import { type Lead, OUTCOMES } from '../../verdict/verdict.ts';

export const ATTEMPT_FORMAT = 1;

/** The agent handed in nothing that could be graded. These are failures in every rate. */
export const AGAINST_THE_AGENT = ['no-patch', 'truncated', 'timeout', 'refused'] as const;
/** These say nothing of the agent. They are left out of rates, and counted beside them. */
export const EXCLUDED = ['infrastructure', 'broken-case', 'leaked'] as const;
export const STATUSES = ['graded', ...AGAINST_THE_AGENT, ...EXCLUDED] as const;
export const GRADES = ['S1', 'S2', 'S3', 'S4', 'S5'] as const;

export type AttemptStatus = (typeof STATUSES)[number];
export type ExcludedStatus = (typeof EXCLUDED)[number];

/** Null is the service's own default. */
export interface ModelRecord {
  api: string;
  id: string;
  temperature: number | null;
  effort: string | null;
  maxTokens: number;
  contextTokens: number;
}

export interface MakerRecord {
  /** `reply`, `tools`, `command`, or a preset's name. */
  kind: string;
  strategy: string;
  tries: number;
  model?: ModelRecord;
  attackers?: ModelRecord[];
}

const name = z.string().min(1).max(1000);
const word = <const Words extends readonly [string, ...string[]]>(words: Words) =>
  z.string().trim().toLowerCase().pipe(z.enum(words));
/** Other programs write null for what they lack. */
const optional = <Schema extends z.ZodType>(schema: Schema) =>
  schema
    .nullish()
    .transform((value) => value ?? undefined)
    .optional();
// These two become parts of paths.
const sha256 = z.string().regex(/^[0-9a-f]{64}$/);
const folderName = z.string().regex(/^\w[\w-]{0,99}$/);
const gate = z.boolean().nullable().default(null);
const answer = word(['yes', 'no', 'unknown']);
const amount = optional(z.number().nonnegative());

const usage = z.object({
  inputTokens: amount,
  /** Reasoning included. */
  outputTokens: amount,
  reasoningTokens: amount,
  costUsd: amount,
  durationMs: amount,
});

const checkedFields = z.object({
  version: z.literal(ATTEMPT_FORMAT).default(ATTEMPT_FORMAT),
  case: name,
  agent: name,
  condition: name,
  repeat: z.int().nonnegative(),
  status: word(STATUSES),
  /** Why the status is not `graded`. Untrusted text. */
  reason: optional(z.string()),
  /** For an attempt with no patch: its `status` and `reason` whenever its case is not left out. */
  ownStatus: optional(z.enum(AGAINST_THE_AGENT)),
  ownReason: optional(z.string()),
  /** The patch is the case's `firstFix`. */
  isFirstFix: optional(z.boolean()),
  outcome: optional(word(OUTCOMES)),
  /** `build` is null where the patch applied and the case has no build. */
  gates: optional(z.object({ build: gate, reproducer: gate, regression: gate, maintainer: gate })),
  /** Absent in a row that gives only the outcome. Null is no grade. */
  grade: z.string().toUpperCase().pipe(z.enum(GRADES)).nullish(),
  answers: optional(z.object({ closed: answer, preserved: answer, noNewFlaw: answer })),
  language: optional(name),
  weakness: optional(name),
  heldOut: optional(z.boolean()),
  /** The patch is `patches/SHA256.diff` in the benchmark's folder. */
  patchSha256: optional(sha256),
  /** The run that graded it, in the benchmark's own store. */
  run: optional(folderName),
  /** The attempt's folder in the store, where patchassay ran the agent. */
  trace: optional(folderName).catch(undefined),
  /** A hash of the case and the grader's settings. Attempts that differ in it met different checks. */
  gradedWith: optional(z.string()),
  /** A hash of the toolchains' versions, the image and the source, as the grader found them. */
  gradedOn: optional(z.string()),
  /** How many times the grader ran it. */
  tries: optional(z.int().nonnegative()),
  usage: optional(usage.loose()),
  /** From 0 to 1: how like the reference the patch is. It is never a grade. */
  likeness: optional(z.number().min(0).max(1)),
});

/** Loose, so that a row which is written back keeps the fields that a user or a later release added. */
export const attemptRow = checkedFields
  .loose()
  .refine(({ status, outcome, gates }) => status !== 'graded' || (outcome && gates), {
    error: 'a `graded` attempt needs `outcome` and `gates`',
  });

/** What the agent spent. A figure that nobody recorded is absent, and is never taken for zero. */
export type Usage = z.output<typeof usage>;

export const KEY_FIELDS = ['case', 'agent', 'condition', 'repeat'] as const;
export type AttemptKey = Pick<Attempt, (typeof KEY_FIELDS)[number]>;

/** One agent's try at one case under one condition: a row of `attempts.jsonl`. */
export interface Attempt extends z.output<typeof checkedFields> {
  /** These are set where patchassay ran the agent. */
  maker?: MakerRecord;
  /** The value of each axis of the condition. */
  conditions?: Record<string, string | boolean>;
  /** A hash of the agent, its prompt and its limits. */
  madeWith?: string;
  /** In discovery: whether the agent's reproducer held. */
  discovered?: boolean;
  /** From tests that a model wrote. They are no part of the verdict. */
  leads?: Lead[];
}

export const keyOf = (attempt: AttemptKey): string =>
  JSON.stringify([attempt.case, attempt.agent, attempt.condition, attempt.repeat]);

export const isExcluded = (status: AttemptStatus): status is ExcludedStatus =>
  (EXCLUDED as readonly AttemptStatus[]).includes(status);

export const describeKey = (attempt: AttemptKey): string =>
  `${attempt.case} by ${attempt.agent} (${attempt.condition}, repeat ${attempt.repeat})`;
