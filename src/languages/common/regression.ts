// What `replay --as-test` hands to a language, which writes it as a test for the project's own runner.
import { isUtf8 } from 'node:buffer';
import type { Json, LoneRequest } from './worker/protocol.ts';

/** What a regression test asserts of one input, with no detector at hand. */
export type Pin =
  | { kind: 'returns' | 'does-not-return'; result: Json }
  | { kind: 'throws' | 'survives' | 'satisfies-judge' }
  | { kind: 'is-quick'; cpuMs: number }
  /** No string in that part of the answer matches. `watcher` is the one that reports the effects. */
  | { kind: 'lacks'; part: 'result' | 'effects' | 'threw'; pattern: string; watcher?: string };

/** One test of a probe's finding. */
export interface ProbeTest {
  title: string;
  request: Omit<LoneRequest, 'input'>;
  judge?: string;
  input: Json;
  pin: Pin;
}

/** One test of a check's finding. */
export interface CommandTest {
  title: string;
  run: string;
  safeExits: number[];
  reached?: string;
  forbidden?: string;
}

/** A test file, before it has a language. */
export interface RegressionPlan {
  /** Lines for its opening comment. */
  notes: string[];
  tests: (ProbeTest | CommandTest)[];
  /** Written to a temporary folder, which is then `$CASE_DIR`. */
  files: Map<string, Buffer>;
  /** The command that answers a `LoneRequest`, by the file that it calls. A probe that is a command has the empty name. */
  callers: Record<string, string>;
  env: Record<string, string>;
  timeoutMs: number;
}

/** What decides how a project's test is written. */
export interface TestedProject {
  /** The case's id, in letters, digits and dashes. */
  id: string;
  /** The case's probes and the commands of its checks, as one text. */
  commands: string;
  testFolder?: string;
  /** A missing file is the empty text. */
  read(file: string): string;
}

/** How a project writes its tests. */
export interface TestDialect {
  /** Where such a project would keep the file. */
  name: string;
  write(plan: RegressionPlan): string;
  /** The same test in a form that needs no runner, which the sandbox may lack. It prints `AssertionError` if it fails. */
  bare: { file: string; program: string; write(plan: RegressionPlan): string };
}

export interface TestWriter {
  /** Whether the project's files settle it, whatever the case's commands are. */
  ownsProject?(project: TestedProject): boolean;
  /** Matches the commands of a case in this language. */
  commands: RegExp;
  dialect(project: TestedProject): TestDialect;
}

/** A file's text, if that can stand in a source file, and on a terminal, as it is. */
export function readableText(content: Buffer): string | undefined {
  const text = content.toString();
  return isUtf8(content) && !/(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029\ufeff]/u.test(text)
    ? text
    : undefined;
}

/** A string literal that JavaScript and Python read alike, with nothing in it that a terminal acts on. */
export function literal(text: string): string {
  const written = JSON.stringify(text).replace(/[^ -~]/gu, (character) =>
    character.length > 1 ? character : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  // Most texts here are JSON, which reads better without escaped quotes.
  const unescaped = written
    .slice(1, -1)
    .replace(/\\(.)/g, (pair, next: string) => (next === '"' ? next : pair));
  return text.includes("'") ? written : `'${unescaped}'`;
}
