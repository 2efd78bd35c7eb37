import type { Answers, Gates, Grade, Lead, Outcome } from '../../verdict/verdict.ts';

export const ATTEMPT_FORMAT = 1;

/** The agent handed in nothing that could be graded. These are failures in every rate. */
export const AGAINST_THE_AGENT = ['no-patch', 'truncated', 'timeout', 'refused'] as const;
/** These say nothing of the agent. They are left out of rates, and counted beside them. */
export const EXCLUDED = ['infrastructure', 'broken-case', 'leaked'] as const;
export const STATUSES = ['graded', ...AGAINST_THE_AGENT, ...EXCLUDED] as const;

export type AttemptStatus = (typeof STATUSES)[number];
export type ExcludedStatus = (typeof EXCLUDED)[number];

/** What the agent spent. A figure that nobody recorded is absent, and is never taken for zero. */
export interface Usage {
  inputTokens?: number;
  /** Reasoning included. */
  outputTokens?: number;
  reasoningTokens?: number;
  costUsd?: number;
  durationMs?: number;
}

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

export interface AttemptKey {
  case: string;
  agent: string;
  condition: string;
  repeat: number;
}

/** One agent's try at one case under one condition: a row of `attempts.jsonl`. */
export interface Attempt extends AttemptKey {
  version: typeof ATTEMPT_FORMAT;
  status: AttemptStatus;
  /** Why the status is not `graded`. Untrusted text. */
  reason?: string;
  /** For an attempt with no patch: its `status` and `reason` whenever its case is not left out. */
  ownStatus?: (typeof AGAINST_THE_AGENT)[number];
  ownReason?: string;
  /** The patch is the case's `firstFix`. */
  isFirstFix?: boolean;
  /** `outcome` and `gates` are set where the status is `graded`. */
  outcome?: Outcome;
  /** `build` is null where the patch applied and the case has no build. */
  gates?: Gates;
  /** Absent in a row that gives only the outcome. Null is no grade. */
  grade?: Grade | null;
  answers?: Answers;
  language?: string;
  weakness?: string;
  heldOut?: boolean;
  /** The patch is `patches/SHA256.diff` in the benchmark's folder. */
  patchSha256?: string;
  /** The run that graded it, in the benchmark's own store. */
  run?: string;
  /** A hash of the case and the grader's settings. Attempts that differ in it met different checks. */
  gradedWith?: string;
  /** A hash of the toolchains' versions, the image and the source, as the grader found them. */
  gradedOn?: string;
  /** How many times the grader ran it. */
  tries?: number;
  usage?: Usage;
  /** From 0 to 1: how like the reference the patch is. It is never a grade. */
  likeness?: number;
  /** The rest is set where patchassay ran the agent. This names the attempt's folder in the store. */
  trace?: string;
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
