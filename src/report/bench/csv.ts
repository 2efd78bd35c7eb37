import { stringify } from 'csv-stringify/sync';
import { type Attempt, KEY_FIELDS } from '../../store/bench/attempt.ts';
import { QUESTIONS } from '../words.ts';
import { gradeOf } from './grades.ts';
import { byKey, type Rows } from './groups.ts';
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
  const records = [Object.keys(columns), ...rows.map((row) => readers.map((read) => read(row)))];
  const cast = { string: defuse, boolean: String };
  return stringify(records, { bom: true, cast, record_delimiter: 'windows', quoted_match: /[\r\n;\t]/ });
}

/** A column for each of these fields of a part of an attempt. */
const fields = <Name extends string>(
  names: readonly Name[],
  partOf: (row: Attempt) => Partial<Record<Name, CsvValue>> | undefined,
): Columns<Attempt> => byKey(names, (name) => (row: Attempt) => partOf(row)?.[name]);

/** One row for each attempt. What is unknown is an empty cell. */
export function attemptsCsv(rows: Rows): string {
  const suite = suiteOf(rows);
  const heldOut = new Set(suite.heldOut);
  const columns: Columns<Attempt> = {
    ...fields([...KEY_FIELDS, 'status', 'outcome'], (row) => row),
    grade: gradeOf,
    ...fields(GATES, (row) => row.gates),
    ...fields(QUESTIONS, (row) => row.answers),
    // By case, as in the report, so that a spreadsheet's filters give the report's counts.
    language: (row) => suite.tags.language.get(row.case),
    weakness: (row) => suite.tags.weakness.get(row.case),
    heldOut: (row) => heldOut.has(row.case),
    ...fields(['inputTokens', 'outputTokens', 'costUsd', 'durationMs'], (row) => row.usage),
    ...fields(['tries', 'patchSha256', 'run', 'gradedWith', 'reason'], (row) => row),
    reasoningTokens: (row) => row.usage?.reasoningTokens,
    likeness: (row) => row.likeness,
  };
  return toCsv(columns, rows.attempts);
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
