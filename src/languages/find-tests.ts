import { anyPattern } from './common/patterns.ts';
import type { TestResult } from './common/reports/test-report.ts';
import { TESTING } from './parts.ts';

const SEPARATOR = /::| > /;
const OPTIONAL = anyPattern(TESTING.flatMap(({ optionalInId }) => optionalInId ?? []));

const withoutParameters = (name: string): string => name.replace(/\[.*\]$/s, '');

/** `tests/test_a.py::B::c`, `tests.test_a.B > c` and `tests.test_a.B.c` are one test to three runners. */
const dotted = (name: string): string => name.replace(OPTIONAL, '').replace(/::| > |\//g, '.');

/** Whether a name, as a person writes it, means this test or something that holds it. */
export function meansTest(name: string, { id, title }: TestResult): boolean {
  if (name === id || name === title) return true;
  const holders = id.slice(0, Math.max(0, id.lastIndexOf(title))).split(SEPARATOR);
  if (holders.some((holder) => holder === name || holder.endsWith(`.${name}`))) return true;
  return [
    { full: id, own: title },
    { full: withoutParameters(id), own: withoutParameters(title) },
  ].some(({ full, own }) => name.endsWith(own) && `.${dotted(full)}`.endsWith(`.${dotted(name)}`));
}
