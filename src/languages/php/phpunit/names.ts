import { MAX_NAME } from '../../common/reports/limits.ts';
import type { TestResult } from '../../common/reports/test-report.ts';

const DATA_SET = /^([^ ]+) with data set (?:#(-?\d+)|"(.*)")$/s;

/** A data set goes in brackets, as in `testParse[0]`. A final `#2` would be taken for a repeated name. */
export function namesOf(owner: string, name: string): Pick<TestResult, 'id' | 'title'> {
  const [, method, index, label] = DATA_SET.exec(name) ?? [];
  // XML cannot hold these, so the two reports of one test would differ in them.
  const set = (index ?? label)?.replace(/[\p{Cc}\s]/gu, ' ').slice(0, MAX_NAME);
  const title = method ? `${method.slice(0, MAX_NAME)}[${set}]` : name.slice(0, MAX_NAME);
  return { id: owner ? `${owner.slice(0, MAX_NAME)}::${title}` : title, title };
}

/** Without its data set, or the number of a repeat. */
export const methodOf = (name: string): string => name.replace(/\[.*| #\d+$/s, '');

/** For `--filter`, whose patterns stand between slashes and match bytes. */
export const literally = (text: string): string =>
  text.replace(/[^\w:\P{ASCII}]/gu, (sign) => (sign === ' ' ? '.' : `\\${sign}`));

/** Matches the name by which PHPUnit's filter knows the test with this title. */
export function titlePattern(title: string): string {
  const method = methodOf(title);
  const set = literally(title.slice(method.length + 1, -1));
  return method === title ? literally(title) : `${literally(method)} with data set (?:#${set}|"${set}")`;
}
