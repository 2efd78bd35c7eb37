import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { agreementOf } from '../../../src/report/bench/agreement/agreement-of.ts';
import { parseLabels } from '../../../src/report/bench/agreement/read-labels.ts';
import { renderAgreement } from '../../../src/report/bench/agreement/render.ts';
import { graderSays } from '../../../src/report/bench/agreement/score.ts';
import { attemptsCsv } from '../../../src/report/bench/csv.ts';
import { QUESTIONS } from '../../../src/report/words.ts';
import type { Attempt } from '../../../src/store/bench/attempt.ts';
import { conclude } from '../../../src/verdict/conclude.ts';
import { InputError } from '../../../src/verdict/input-error.ts';
import type { FindingKind } from '../../../src/verdict/verdict.ts';
import { madeUp, PLAIN_SCREEN } from './made-up-attempts.ts';

const measure = (attempts: Attempt[], ...lines: string[]) =>
  agreementOf(attempts, parseLabels(lines.join('\n'), 'f'));
const codes = ({ warnings }: ReturnType<typeof measure>) => warnings.map(({ code }) => code);

describe('reading labels', () => {
  test('gives the same labels however the table is saved', () => {
    const name = fc
      .string({ unit: fc.constantFrom(...'ab,;"é= {'), minLength: 1 })
      .map((text) => `${text.trim()}x`);
    const rows = fc.array(fc.tuple(name, name, fc.nat(9), fc.boolean()), { minLength: 1 });
    const style = fc.record({
      delimiter: fc.constantFrom(',', ';', '\t'),
      record_delimiter: fc.constantFrom('\n', '\r\n', '\r', '\n\n'),
      quoted: fc.boolean(),
    });
    const words = fc.constantFrom(['no', 'yes'], ['FALSE', 'TRUE'], [' Incomplete ', 'CLEAN'], ['s3', 'S1']);
    const property = fc.property(rows, style, words, (given, options, spelled) => {
      const table = given.map(([id, agent, repeat, clean]) => [id, agent, repeat, spelled[Number(clean)]]);
      const csv = stringify([['A title'], [' Case', 'AGENT', 'repeat ', 'Clean'], ...table], options);
      const json = given.map(([id, agent, repeat, clean]) =>
        JSON.stringify({ case: id, agent, repeat, clean }),
      );
      for (const text of [csv, json.join('\r\n')])
        expect(
          parseLabels(text, 'f').map((row) => [row.case, row.agent, row.repeat, row.says.overall === 'yes']),
        ).toEqual(given);
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test('reads any text, or refuses it with a message', () => {
    const piece = fc.constantFrom(
      ...',;"\n {}',
      'yes',
      'no',
      'c',
      '1',
      '"clean":',
      'null',
      '{"case":"c","agent":"a",',
    );
    const head = fc.constantFrom('', 'case,agent,clean\n', 'case;agent;repeat;closed\n');
    const property = fc.property(head, fc.array(piece), (start, rest) => {
      try {
        parseLabels(start + rest.join(''), 'f');
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test.each([
    ['id,model,clean\nc,a,yes', 'No header names'],
    ['case,agent,fine\nc,a,yes', 'No column holds labels'],
    ['case,agent,clean\nc,a,', 'No row has a label'],
    ['title\ncase,agent,clean\n\nc,a,mostly', 'f:4: `clean` is "mostly"'],
    ['case,agent,clean\nc,a,-1', '`clean` is "-1"'],
    ['case,agent,clean\nc,a,yes,no', 'The row has 4 cells'],
    ['case,agent,clean,Clean\nc,a,yes,no', 'Two columns are named'],
    ['case,agent,clean,closed\nc,a,yes,no', '`closed` that it is not'],
    ['case,agent,clean\nc,a,yes\nc,a,no', 'contradicts line 2'],
    ['case,agent,clean\ntwice,a,yes', 'Give its exact `repeat`'],
  ])('refuses %j', (text, message) => {
    expect(() => measure([madeUp('c'), madeUp('twice'), madeUp('twice', { repeat: 1 })], text)).toThrow(
      message,
    );
  });
});

describe("the grader's own results", () => {
  const attempts = [madeUp('=c;+1'), madeUp('d', { outcome: 'incomplete' })];
  const [header, first, second] = attemptsCsv({ attempts }).trim().split('\r\n');

  test('are not labels', () => {
    for (const text of [attemptsCsv({ attempts }).trim(), JSON.stringify(attempts[0])])
      expect(() => measure(attempts, text)).toThrow("the grader's own results");
  });

  test.each(['clean', 'label_outcome'])('are passed over for a new column, %s', (column) => {
    const { overall, unmatched } = measure(attempts, `${header},${column}`, `${first},no`, `${second},no`);
    expect([overall.agreement.count, overall.agreement.of, unmatched]).toEqual([1, 2, []]);
  });

  test('draw a warning when nothing else gives them away', () => {
    expect(codes(measure(attempts, 'case,agent,outcome', 'd,a,incomplete'))).toEqual([
      'labels-mirror-grader',
    ]);
  });
});

describe('agreement', () => {
  test('keeps unknown as a row, which overall is scored as the clean rate scores it', () => {
    const cells = [
      ['yes', 'yes', 20],
      ['yes', 'no', 5],
      ['no', 'yes', 6],
      ['no', 'no', 15],
      ['unknown', 'yes', 4],
    ] as const;
    const outcomes = { yes: 'clean', no: 'incomplete', unknown: 'inconclusive' } as const;
    const rows = cells.flatMap((cell) => Array.from({ length: cell[2] }, () => cell));
    const { overall, closed } = measure(
      rows.map(([said], id) =>
        madeUp(`c${id}`, {
          outcome: outcomes[said],
          answers: { closed: said, preserved: 'yes', noNewFlaw: 'yes' },
        }),
      ),
      'case,agent,clean,closed',
      ...rows.map(([, said], id) => `c${id},a,${said},${said}`),
    );
    const matrix = { yes: { yes: 20, no: 5 }, no: { yes: 6, no: 15 }, unknown: { yes: 4, no: 0 } };
    const misses = { count: 5, of: 20 };
    expect(overall).toMatchObject({
      matrix,
      misses,
      falseAlarms: { count: 10, of: 30 },
      kappa: expect.closeTo(0.4),
    });
    expect(closed).toMatchObject({
      matrix,
      misses,
      falseAlarms: { count: 6, of: 30 },
      agreement: { value: 0.7 },
    });
  });

  test('takes the majority of reviewers, leaves ties out, and gives their own agreement', () => {
    const votes = [
      'c,a,r1,yes',
      'c,a,r1,yes',
      'c,a,r2,no',
      'd,a,r1,yes',
      'd,a,r2,no',
      'd,a,r3,no',
      'e,a,r1,?',
    ];
    const { overall } = measure(
      [madeUp('c'), madeUp('d'), madeUp('e')],
      'case,agent,reviewer,clean',
      ...votes,
    );
    expect(overall).toMatchObject({
      leftOut: { tied: 1, unsure: 1 },
      disagreements: [{ case: 'd', grader: 'yes', reviewers: 'no' }],
      reviewers: { attempts: 2, agreement: expect.closeTo(1 / 6), graderAgreement: expect.closeTo(5 / 12) },
    });
  });

  test('names the labels that it cannot use, as inert text', () => {
    const attempts = [madeUp('c'), madeUp('d', { status: 'timeout' })];
    const result = measure(attempts, 'case,agent,clean,noNewFlaw', 'C,A,yes,yes', 'd,a,no', 'x\x1b[2J,a,no');
    expect([result.overall.kappa, result.noNewFlaw.leftOut.unrecorded]).toEqual([null, 1]);
    const text = renderAgreement(result, PLAIN_SCREEN);
    expect(text).toContain('1 label with no attempt: x\\x1b[2J by a (line 4)');
    expect(text).toContain('not graded: d by a (line 3, timeout)');
  });

  test('derives from a least row only what every verdict with that outcome has', () => {
    const kinds: FindingKind[] = ['open-path', 'new-flaw', 'behavior-change', 'unmet-intent', 'tampering'];
    const property = fc.property(fc.subarray(kinds), fc.subarray(QUESTIONS), (found, examined) => {
      const { outcome, grade, answers } = conclude({
        findings: found.map((kind) => ({ kind })),
        gaps: [],
        examined,
      });
      for (const question of QUESTIONS)
        for (const row of [{ outcome }, { outcome, grade }])
          expect([undefined, answers[question]]).toContain(graderSays(madeUp('c', row), question));
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });
});
