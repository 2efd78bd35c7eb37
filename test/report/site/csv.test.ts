import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { attemptsCsv, ratesCsv } from '../../../src/report/bench/csv.ts';
import { summarize } from '../../../src/report/bench/summarize.ts';
import { attemptOf } from './results.ts';

const read = (csv: string) => parse<Record<string, string>>(csv, { bom: true, columns: true });
const reasonCell = (reason: string) => read(attemptsCsv({ attempts: [attemptOf({ reason })] }))[0]?.reason;

test.each(['=1+1', '+1', '-1', '@A1', '\tx', '\rx', '  =1', '\u3000\u200b=1', '＝1', '＋1', '－1', '＠A1'])(
  'a spreadsheet reads %j as text',
  (text) => expect(reasonCell(text)).toBe(`'${text}`),
);

test('no formula starts where another list separator would split a cell', () => {
  expect(reasonCell('a;=1\n@A1\t+1')).toBe("a;'=1\n'@A1\t'+1");
});

test.each(['a-b = c', 'say "x", then\ny', 'naïve 修正'])('%j comes back as it was', (text) =>
  expect(reasonCell(text)).toBe(text),
);

test('the file is marked as UTF-8, numbers are bare, and what is unknown is empty', () => {
  const csv = attemptsCsv({ attempts: [attemptOf({ repeat: 3, usage: { costUsd: 0.25, inputTokens: 0 } })] });
  expect(csv).toMatch(
    /^\ufeffcase,agent,.*\r\nc1,a,default,3,graded,clean,S1,true,.*,false,0,,0\.25,,.*\r\n$/,
  );
  expect(read(attemptsCsv({ attempts: [] }))).toEqual([]);
});

test('each rate of a group is a row', () => {
  const attempts = [attemptOf({ agent: '=a' }), attemptOf({ agent: '=a', case: 'c2', status: 'no-patch' })];
  const rows = read(ratesCsv(summarize({ attempts, doubled: [], folder: '.' })));
  expect(rows[0]).toMatchObject({ agent: "'=a", rate: 'clean', count: '1', of: '2', value: '0.5' });
});

test("a case's tags are on each of its rows", () => {
  const attempts = [
    attemptOf({ status: 'no-patch' }),
    attemptOf({ repeat: 1, heldOut: true, language: 'go' }),
  ];
  expect(read(attemptsCsv({ attempts }))[0]).toMatchObject({ heldOut: 'true', language: 'go' });
});
