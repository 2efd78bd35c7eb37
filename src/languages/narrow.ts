// Narrows the test commands that we worked out, where their runners can do that.
import type { TestCommand } from './common/project.ts';
import type { TestResult } from './common/reports/test-report.ts';
import type { Focus } from './common/testing.ts';
import { formatNamed } from './formats.ts';
import { TESTING } from './parts.ts';

const MOST_NAMES = 200;

export const focusFor = (command: TestCommand): Focus | undefined =>
  TESTING.map(({ focus }) => focus?.(command)).find(Boolean);

export const unitOf = (test: TestResult, format: string): string =>
  formatNamed(format)?.unitOf?.(test) ?? test.id;

export function onlyTests(command: TestCommand, tests: TestResult[]): string | undefined {
  if (tests.length === 0 || tests.length > MOST_NAMES) return undefined;
  return TESTING.map((testing) => testing.onlyTests?.(command, tests)).find(Boolean);
}
