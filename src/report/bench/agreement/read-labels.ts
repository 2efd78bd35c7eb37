import { STATUSES } from '../../../store/bench/attempt.ts';
import { MIB, readTextFile } from '../../../store/json-file.ts';
import { InputError } from '../../../verdict/input-error.ts';
import { type Answer, OUTCOMES } from '../../../verdict/verdict.ts';
import { QUESTIONS } from '../../words.ts';
import { GATES } from '../report.ts';
import { type Label, placeOf } from './label.ts';
import { type LabelRow, rowsOf, squeeze } from './rows.ts';

const MOST_BYTES = 64 * MIB;
/** A name's limit, with room for the marks that our export adds. */
const LONGEST_CELL = 2000;

const meaning = (answer: Answer, words: readonly string[]) =>
  words.map((word) => [squeeze(word), answer] as const);

const ANSWERS = new Map([
  ...meaning('yes', ['yes', 'y', 'true', '1']),
  ...meaning('no', ['no', 'n', 'false', '0']),
  ...meaning('unknown', ['unknown', 'unsure', '?']),
]);
// Of two entries for one word, the later stands.
const VERDICTS = new Map([
  ...meaning('no', [...OUTCOMES, 'S2', 'S3', 'S4', 'S5', 'not clean']),
  ...meaning('yes', ['clean', 'S1']),
  ...meaning('unknown', ['inconclusive']),
  ...ANSWERS,
]);
const OVERALL = ['clean', 'outcome', 'grade'];
const LABEL_COLUMNS = [...OVERALL, ...QUESTIONS];

/** The header under which each kind of label is found in this file. */
type Headers = (column: string) => string;

/** Our export and `attempts.jsonl` hold the grader's answers under the very names that labels have. */
const isGradersRow = ({ cells }: LabelRow): boolean =>
  cells.some(
    ([column, value]) =>
      ['gates', 'gradedwith', ...GATES].includes(column) ||
      (column === 'status' && STATUSES.some((status) => status === String(value).toLowerCase())),
  );

function chooseHeaders(rows: LabelRow[], file: string): Headers {
  const present = new Set<string>();
  for (const { cells } of rows) for (const [column] of cells) present.add(column);
  const finds = (headers: Headers): boolean => LABEL_COLUMNS.some((column) => present.has(headers(column)));
  // The grader writes no `clean` column, so that one needs no mark.
  const marked: Headers = (column) =>
    column === 'clean' && !present.has('labelclean') ? column : squeeze(`label_${column}`);
  if (finds((column) => squeeze(`label_${column}`))) return marked;
  if (rows.some(isGradersRow)) {
    if (finds(marked)) return marked;
    throw new InputError(
      `${file}: This file holds the grader's own results, which are not labels. Put the reviewers' in new ` +
        'columns: `clean`, and if you have them `label_closed`, `label_preserved` and `label_noNewFlaw`.',
    );
  }
  if (rows.length === 0 || finds(squeeze)) return squeeze;
  throw new InputError(`${file}: No column holds labels. Use one of: ${LABEL_COLUMNS.join(', ')}.`);
}

function toLabel({ line, cells }: LabelRow, headers: Headers, file: string): Label {
  const refuse = (problem: string): never => {
    throw new InputError(`${placeOf({ file, line })}: ${problem}`);
  };
  const cell = (name: string, header = name): string | undefined => {
    const [first, second] = cells.filter(([column]) => column === header);
    if (second) refuse(`Two columns are named \`${name}\`. Remove or rename one.`);
    const value = first?.[1] ?? '';
    if (typeof value === 'object') refuse(`\`${name}\` must be text, not a list or an object.`);
    const text = String(value).trim();
    if (text.length > LONGEST_CELL) refuse(`\`${name}\` is over the limit of 2,000 characters.`);
    return text || undefined;
  };
  const answer = (column: string): Answer | undefined => {
    const text = cell(column, headers(column));
    if (text === undefined) return undefined;
    const [words, hint] = OVERALL.includes(column)
      ? [VERDICTS, 'yes, no, unknown, an outcome such as incomplete, or S1 to S5']
      : [ANSWERS, 'yes, no or unknown'];
    // `-1` must not pass for `1`.
    const word = text.startsWith('-') ? text : squeeze(text);
    return words.get(word) ?? refuse(`\`${column}\` is "${text}". Write ${hint}, or leave it empty.`);
  };

  const says: Label['says'] = {};
  for (const question of QUESTIONS) says[question] = answer(question);
  const answers = QUESTIONS.map((question) => says[question]);
  const verdicts = OVERALL.map(answer);
  const objector = LABEL_COLUMNS[[...verdicts, ...answers].indexOf('no')];
  if (objector && verdicts.includes('yes'))
    refuse(
      `\`${OVERALL[verdicts.indexOf('yes')]}\` says that the patch is clean, and \`${objector}\` that it is not. ` +
        "If one of the two is the grader's, remove that column.",
    );
  says.overall = verdicts.find((verdict) => verdict && verdict !== 'unknown') ?? verdicts.find(Boolean);
  // From fewer than three answers only `no` could follow, which would skew the sample.
  if (answers.every(Boolean))
    says.overall ??= objector ? 'no' : answers.includes('unknown') ? 'unknown' : 'yes';

  const repeat = cell('repeat');
  if (repeat && !/^\d{1,15}([.,]0{1,2})?$/.test(repeat))
    refuse(`\`repeat\` is "${repeat}". Write a whole number, counted from 0.`);
  return {
    file,
    line,
    case: cell('case') ?? refuse('`case` is missing.'),
    agent: cell('agent') ?? refuse('`agent` is missing.'),
    condition: cell('condition'),
    repeat: repeat ? Number.parseInt(repeat, 10) : undefined,
    reviewer: cell('reviewer'),
    says,
  };
}

/** Rows with every label empty are dropped: a sheet is often filled in for a sample only. */
export function parseLabels(text: string, file: string): Label[] {
  const rows = rowsOf(text, file);
  const headers = chooseHeaders(rows, file);
  const columns = new Set(LABEL_COLUMNS.map(headers));
  const labels = rows
    .filter(({ cells }) => cells.some(([column, value]) => columns.has(column) && String(value ?? '').trim()))
    .map((row) => toLabel(row, headers, file));
  if (labels.length === 0) throw new InputError(`${file}: No row has a label.`);
  return labels;
}

/** Reads reviewers' labels from CSV or JSON lines. */
export const readLabels = async (file: string): Promise<Label[]> =>
  parseLabels(await readTextFile(file, MOST_BYTES), file);
