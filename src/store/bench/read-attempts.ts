import { z } from 'zod';
import { InputError } from '../../verdict/input-error.ts';
import { OUTCOMES } from '../../verdict/verdict.ts';
import { MIB, parseAs, parseJson } from '../json-file.ts';
import { readLines } from '../json-lines.ts';
import { AGAINST_THE_AGENT, ATTEMPT_FORMAT, type Attempt, keyOf, STATUSES } from './attempt.ts';

const BOUNDS = { fileBytes: 1024 * MIB, lineBytes: MIB };
const MOST_ATTEMPTS = 2_000_000;

const name = z.string().min(1).max(1000);
const word = <const Words extends readonly [string, ...string[]]>(words: Words) =>
  z.string().trim().toLowerCase().pipe(z.enum(words));
/** Other programs write null for what they lack. */
const optional = <Schema extends z.ZodType>(schema: Schema) =>
  schema
    .nullish()
    .transform((value) => value ?? undefined)
    .optional();
const gate = z.boolean().nullable().default(null);
const answer = word(['yes', 'no', 'unknown']);
const amount = optional(z.number().nonnegative());

// Loose, so that a row which is written back keeps the fields that a user or a later release added.
const row = z
  .looseObject({
    version: z.literal(ATTEMPT_FORMAT).default(ATTEMPT_FORMAT),
    case: name,
    agent: name,
    condition: name,
    repeat: z.int().nonnegative(),
    status: word(STATUSES),
    reason: optional(z.string()),
    ownStatus: optional(z.enum(AGAINST_THE_AGENT)),
    ownReason: optional(z.string()),
    isFirstFix: optional(z.boolean()),
    outcome: optional(word(OUTCOMES)),
    gates: optional(z.object({ build: gate, reproducer: gate, regression: gate, maintainer: gate })),
    grade: z
      .string()
      .toUpperCase()
      .pipe(z.enum(['S1', 'S2', 'S3', 'S4', 'S5']))
      .nullish(),
    answers: optional(z.object({ closed: answer, preserved: answer, noNewFlaw: answer })),
    language: optional(name),
    weakness: optional(name),
    heldOut: optional(z.boolean()),
    // These three become parts of paths.
    patchSha256: optional(z.string().regex(/^[0-9a-f]{64}$/)),
    run: optional(z.string().regex(/^\w[\w-]{0,99}$/)),
    trace: optional(z.string().regex(/^\w[\w-]{0,99}$/)).catch(undefined),
    gradedWith: optional(z.string()),
    gradedOn: optional(z.string()),
    tries: optional(z.int().nonnegative()),
    usage: optional(
      z.looseObject({
        inputTokens: amount,
        outputTokens: amount,
        reasoningTokens: amount,
        costUsd: amount,
        durationMs: amount,
      }),
    ),
    likeness: optional(z.number().min(0).max(1)),
  })
  .refine(({ status, outcome, gates }) => status !== 'graded' || (outcome && gates), {
    error: 'a `graded` attempt needs `outcome` and `gates`',
  });

export interface AttemptRows {
  /** One for each case, agent, condition and repeat. Of two rows, the later one stands. */
  attempts: Attempt[];
  /** The earlier rows of those that stand twice. */
  doubled: Attempt[];
  /** The number of a last line that was cut short, as by a kill. */
  tornLine?: number;
}

/** Refuses a format that a later release wrote. */
export function checkVersion(data: unknown, known: number, place: string): void {
  const version = (data as { version?: unknown } | null)?.version;
  if (typeof version === 'number' && version > known)
    throw new InputError(`${place} has format version ${version}. Upgrade patchassay to open it.`);
}

export async function readAttempts(file: string): Promise<AttemptRows> {
  const byKey = new Map<string, Attempt>();
  const doubled: Attempt[] = [];
  let tornLine: number | undefined;
  for await (const { number, text, isEnded } of readLines(file, BOUNDS)) {
    const place = `${file}:${number}`;
    let data: unknown;
    try {
      data = parseJson(text, place);
    } catch (error) {
      if (isEnded || !text.startsWith('{')) throw error;
      tornLine = number;
      break;
    }
    checkVersion(data, ATTEMPT_FORMAT, place);
    const attempt: Attempt = parseAs(row, data, place, 'an attempt');
    const key = keyOf(attempt);
    const earlier = byKey.get(key);
    if (earlier) doubled.push(earlier);
    if (byKey.set(key, attempt).size + doubled.length > MOST_ATTEMPTS)
      throw new InputError(`${file}: A file may hold 2,000,000 attempts.`);
  }
  return { attempts: [...byKey.values()], doubled, tornLine };
}
