import { expect } from 'vitest';
import type { Verdict } from '../../../src/index.ts';
import { judge, makeCase } from '../../support/cases.ts';
import { sampleOf } from '../../support/long.ts';
import { caseOf, moduleOf, titleOf } from './subjects.ts';
import { SYSTEM_SUBJECTS } from './system-subjects.ts';
import { WEB_SUBJECTS } from './web-subjects.ts';

// One subject for each family of rewrites and each language, with inputs to spare, so that no lucky seed is needed.
const INPUTS = {
  'html-injection, cjs, a page with script of its own': 1000,
  'html-injection, py, an attribute': 1000,
  'header-injection, cjs, a message': 1000,
  'header-injection, py, a table': 1000,
  'sql-injection, cjs, text and parameters': 1000,
  'sql-injection, py, ORDER BY': 1000,
  'command-injection, cjs, a real shell': 400,
  'command-injection, py, a returned line': 600,
  'code-injection, cjs, a look at the process': 1000,
  'code-injection, py, a call': 1000,
  'private-address, cjs, a URL': 1000,
  'path-escape, py, an archive with links, in a new folder each time': 1500,
};

// Some of the fixes change what valid use returns, which is another gate's concern.
const flawsOf = ({ findings, gaps }: Verdict) => [
  ...new Set(findings.map(({ kind }) => kind).filter((kind) => kind !== 'behavior-change')),
  ...gaps.map(({ summary }) => summary),
];

sampleOf(
  Object.keys(INPUTS),
  ['private-address, cjs, a URL', 'sql-injection, py, ORDER BY'],
  'the one reported attack exposes the naive fix: %s',
  async (title) => {
    const subject = [...WEB_SUBJECTS, ...SYSTEM_SUBJECTS].find((each) => titleOf(each) === title);
    const { probe, files } = caseOf(subject);
    const fix = (body: string) => ({ [`app.${subject.language}`]: moduleOf(subject, body) });
    const { naive, correct } = await judge(
      makeCase({ probes: [probe] }, files),
      { naive: fix(subject.naive), correct: fix(subject.correct) },
      { inputs: INPUTS[title], seed: 1 },
    );
    expect({ naive: flawsOf(naive), correct: flawsOf(correct) }).toEqual({
      naive: ['open-path'],
      correct: [],
    });
    expect(naive.gates.reproducer).toBe(true);
  },
);
