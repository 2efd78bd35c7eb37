import { stringify } from 'csv-stringify/sync';
import type { Attempt } from '../../store/bench/attempt.ts';
import { gradeOf } from './grades.ts';
import type { Rows } from './groups.ts';
import { GATES, type Group, type Rate, type Report } from './report.ts';
import { suiteOf } from './suite.ts';

type CsvValue = string | number | boolean | null | undefined;
type Columns<Row> = Record<string, (row: Row) => CsvValue>;

// Spreadsheets skip blanks before a formula, and some read the full-width and small signs as the plain ones.
const FORMULA = /^(?:[\t\r\n]|[\s\p{Cc}\p{Cf}]*[=+\-@＝＋－＠﹦﹢﹣﹫−])/u;
// Where the list separator is `;` or a tab, a spreadsheet starts a cell there, even inside quotes.
const FORMULA_AFTER_SEPARATOR = /([;\t\r\n])(?=[ "]{0,99}[=+\-@＝＋－＠])/g;

const defuse = (text: string): string =>
  (FORMULA.test(text) ? "'" : '') + text.replaceAll('\0', '\ufffd').replace(FORMULA_AFTER_SEPARATOR, "$1'");

/** The byte-order mark is how Excel knows UTF-8. */
function toCsv<Row>(columns: Columns<Row>, rows: readonly Row[]): string {
  const readers = Object.values(columns);
  const cellsOf = (row: Row): CsvValue[] =>
    readers.map((read) => {
      const cell = read(row);
      return typeof cell === 'string' ? defuse(cell) : typeof cell === 'boolean' ? String(cell) : cell;
    });
  return `\ufeff${stringify([Object.keys(columns), ...rows.map(cellsOf)], {
    record_delimiter: 'windows',
    quoted_match: /[\r\n;\t]/,
  })}`;
}

const RESULT_COLUMNS: Columns<Attempt> = {
  case: (row) => row.case,
  agent: (row) => row.agent,
  condition: (row) => row.condition,
  repeat: (row) => row.repeat,
  status: (row) => row.status,
  outcome: (row) => row.outcome,
  grade: gradeOf,
  ...Object.fromEntries(GATES.map((gate) => [gate, (row: Attempt) => row.gates?.[gate]])),
  closed: (row) => row.answers?.closed,
  preserved: (row) => row.answers?.preserved,
  noNewFlaw: (row) => row.answers?.noNewFlaw,
};

const RECORD_COLUMNS: Columns<Attempt> = {
  inputTokens: (row) => row.usage?.inputTokens,
  outputTokens: (row) => row.usage?.outputTokens,
  costUsd: (row) => row.usage?.costUsd,
  durationMs: (row) => row.usage?.durationMs,
  tries: (row) => row.tries,
  patchSha256: (row) => row.patchSha256,
  run: (row) => row.run,
  gradedWith: (row) => row.gradedWith,
  reason: (row) => row.reason,
  reasoningTokens: (row) => row.usage?.reasoningTokens,
  likeness: (row) => row.likeness,
};

/** One row for each attempt. What is unknown is an empty cell. */
export function attemptsCsv(rows: Rows): string {
  const suite = suiteOf(rows);
  const heldOut = new Set(suite.heldOut);
  // By case, as in the report, so that a spreadsheet's filters give the report's counts.
  const ofTheCase: Columns<Attempt> = {
    language: (row) => suite.tags.language.get(row.case),
    weakness: (row) => suite.tags.weakness.get(row.case),
    heldOut: (row) => heldOut.has(row.case),
  };
  return toCsv({ ...RESULT_COLUMNS, ...ofTheCase, ...RECORD_COLUMNS }, rows.attempts);
}

const RATE_COLUMNS: Columns<{ group: Group; name: string; rate: Rate }> = {
  agent: ({ group }) => group.agent,
  condition: ({ group }) => group.condition,
  heldOut: ({ group }) => group.heldOut,
  cases: ({ group }) => group.cases,
  excluded: ({ group }) => group.attempts - group.rates.clean.of,
  rate: ({ name }) => name,
  count: ({ rate }) => rate.count,
  of: ({ rate }) => rate.of,
  value: ({ rate }) => rate.value,
  clusteredLow: ({ rate }) => rate.clustered?.[0],
  clusteredHigh: ({ rate }) => rate.clustered?.[1],
  wilsonLow: ({ rate }) => rate.wilson?.[0],
  wilsonHigh: ({ rate }) => rate.wilson?.[1],
};

/** One row for each rate of each group. */
export const ratesCsv = ({ groups }: Report): string =>
  toCsv(
    RATE_COLUMNS,
    groups.flatMap((group) => Object.entries(group.rates).map(([name, rate]) => ({ group, name, rate }))),
  );
