import { beforeAll, describe, expect, it } from 'vitest';
import type { Verdict, VerifyOptions } from '../../src/index.ts';
import { type Files, gist, judge } from '../support/cases.ts';

/** The patch, then its outcome and every finding, gap and kind of lead, as `told` writes them. */
export type Row = [patch: Files, expected: string];

/** Leads that come from reading the patch. They do not depend on the gates, and have tests of their own. */
const FROM_READING = [
  'sibling-site',
  'dangerous-call',
  'removed-check',
  'swallowed-error',
  'test-aware',
  'dependency-changed',
  'disguised-code',
  'unread-code',
];

export function told(verdict: Verdict) {
  const { outcome, findings, gaps } = gist(verdict);
  const leads = verdict.leads
    .filter(({ kind }) => !FROM_READING.includes(kind))
    .map(({ kind }) => `lead ${kind}`);
  return [outcome, ...new Set([...findings, ...gaps, ...leads])].join(', ');
}

/** One test a row. The rows share one run, so that the base is observed once. */
export function table(
  title: string,
  caseFolder: () => string,
  rows: Record<string, Row>,
  options: Partial<VerifyOptions> = {},
) {
  describe(title, () => {
    let verdicts: Record<string, Verdict>;
    beforeAll(async () => {
      const patches = Object.entries(rows).map(([name, [patch]]) => [name, patch]);
      verdicts = await judge(caseFolder(), Object.fromEntries(patches), options);
    });
    it.each(Object.entries(rows))('%s', (name, [, expected]) => {
      const verdict = verdicts[name] as Verdict;
      expect(told(verdict), JSON.stringify([verdict.findings, verdict.gaps], null, 1)).toBe(expected);
    });
  });
}

export const append = (more: string) => (text: string) => text + more;

export const inTurn =
  (...edits: ((text: string) => string)[]) =>
  (text: string) =>
    edits.reduce((result, edit) => edit(result), text);
