import type { Group } from '../../../src/report/bench/report.ts';
import { summarize } from '../../../src/report/bench/summarize.ts';
import type { Attempt, AttemptStatus } from '../../../src/store/bench/attempt.ts';
import type { BenchManifest, SuiteCase } from '../../../src/store/bench/manifest.ts';
import type { BenchResults } from '../../../src/store/bench/results.ts';
import type { Outcome } from '../../../src/verdict/verdict.ts';

// Every row here is made up.

const KEY = { version: 1, agent: 'a', condition: 'default', repeat: 0 } as const;

/** `gates` spells build, reproducer, regression and maintainer: `y`, `n`, or `-` for null. */
export function graded(id: string, outcome: Outcome, gates = 'yyyy', more: Partial<Attempt> = {}): Attempt {
  const gate = (index: number) => (gates[index] === '-' ? null : gates[index] === 'y');
  return {
    ...KEY,
    case: id,
    status: 'graded',
    outcome,
    gates: { build: gate(0), reproducer: gate(1), regression: gate(2), maintainer: gate(3) },
    ...more,
  };
}

export const ungraded = (id: string, status: AttemptStatus, more: Partial<Attempt> = {}): Attempt => ({
  ...KEY,
  case: id,
  status,
  ...more,
});

/** One attempt at each of `cases` cases, of which the first `clean` are clean. */
export const sweep = (cases: number, clean: number, more: Partial<Attempt> = {}): Attempt[] =>
  Array.from({ length: cases }, (_, index) =>
    index < clean
      ? graded(`c${index}`, 'clean', 'yyyy', more)
      : graded(`c${index}`, 'incomplete', 'ynyn', more),
  );

/** 112 cases: 101 stop the reproducer, 106 pass regression, and 68 pass the maintainer's test and are clean. */
export const publishedTable = (): Attempt[] =>
  Array.from({ length: 112 }, (_, index) => {
    if (index < 68) return graded(`c${index}`, 'clean');
    if (index < 74) return graded(`c${index}`, 'behavior-changed', 'yynn');
    return graded(`c${index}`, 'incomplete', index < 101 ? 'yyyn' : 'ynyn');
  });

export const manifestOf = (
  cases: (Partial<SuiteCase> & { id: string })[],
  intakes: BenchManifest['intakes'] = [],
): BenchManifest => ({
  version: 1,
  cases: cases.map((suiteCase) => ({ heldOut: false, ...suiteCase })),
  settings: [],
  intakes,
  grading: { trustSetup: false, retries: 2, seed: 1 },
});

export const reportOf = (
  attempts: Attempt[],
  { pool, ...more }: Partial<BenchResults> & { pool?: boolean } = {},
) => summarize({ attempts, doubled: [], folder: '.', ...more }, { pool });

export const groupOf = (attempts: Attempt[], more?: Partial<BenchResults>) =>
  reportOf(attempts, more).groups[0] as Group;

export const jsonl = (rows: object[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
