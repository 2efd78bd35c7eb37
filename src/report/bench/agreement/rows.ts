import { CsvError, parse } from 'csv-parse/sync';
import { isPlainObject } from 'es-toolkit/predicate';
import { parseJson } from '../../../store/json-file.ts';
import { InputError } from '../../../verdict/input-error.ts';

const DELIMITERS = [',', ';', '\t'];
const LINE_END = /\r\n|\r|\n/;
/** A spreadsheet may have a title and notes above its header. */
const LAST_HEADER_LINE = 20;
const MOST_ROWS = 200_000;

/** A row of either format. A list of cells, since a header may stand twice. */
export interface LabelRow {
  line: number;
  cells: [column: string, value: unknown][];
}

/** Makes `noNewFlaw`, `No new flaw` and `no_new_flaw` one word. */
export const squeeze = (text: string): string => text.toLowerCase().replace(/[\s_"-]/g, '');

function jsonRows(text: string, file: string, add: (row: LabelRow) => void): void {
  for (const [index, content] of text.split(LINE_END).entries()) {
    if (!content.trim()) continue;
    const place = `${file}:${index + 1}`;
    const data = parseJson(content.trim(), place);
    if (!isPlainObject(data)) throw new InputError(`${place}: Each line must be one JSON object.`);
    const cells = Object.entries(data)
      .flatMap((cell) => (cell[0] === 'answers' && isPlainObject(cell[1]) ? Object.entries(cell[1]) : [cell]))
      .map(([key, value]): LabelRow['cells'][number] => [squeeze(key), value]);
    add({ line: index + 1, cells });
  }
}

function findHeader(text: string, file: string): { delimiter: string; above: number } {
  for (const [above, line] of text.split(LINE_END, LAST_HEADER_LINE).entries()) {
    for (const delimiter of DELIMITERS) {
      const columns = line.split(delimiter).map(squeeze);
      if (columns.includes('case') && columns.includes('agent')) return { delimiter, above };
    }
  }
  throw new InputError(
    `${file}: No header names the columns \`case\` and \`agent\`. ` +
      'Labels are CSV with commas, semicolons or tabs, or one JSON object a line.',
  );
}

function csvRows(text: string, file: string, add: (row: LabelRow) => void): void {
  const { delimiter, above } = findHeader(text, file);
  let header: string[] | undefined;
  const take = (values: string[], line: number): void => {
    if (!header) header = values.map(squeeze);
    else if (values.slice(header.length).some(Boolean))
      throw new InputError(
        `${file}:${line}: The row has ${values.length} cells, and the header has ${header.length}. ` +
          `Put quotes around a cell that holds ${JSON.stringify(delimiter)}.`,
      );
    // Files that were joined end to end repeat their header.
    else if (header.some((column, index) => column !== squeeze(values[index] ?? '')))
      add({ line, cells: header.map((column, index) => [column, values[index]]) });
  };
  // What is above the header is blanked, not cut, so that line numbers stay true.
  const lines = text.split(LINE_END).fill('', 0, above);
  try {
    parse(lines.join('\n'), {
      delimiter,
      record_delimiter: '\n',
      trim: true,
      relax_quotes: true,
      relax_column_count: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
      on_record: (values: string[], { lines: line }) => void take(values, line),
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new InputError(`${file}: This is not CSV: ${error.message.slice(0, 200)}.`);
  }
}

/** The rows of a table of labels, with their columns' names squeezed. */
export function rowsOf(text: string, file: string): LabelRow[] {
  const rows: LabelRow[] = [];
  (/^\s*\{/.test(text) ? jsonRows : csvRows)(text, file, (row) => {
    if (rows.push(row) > MOST_ROWS) throw new InputError(`${file}: A file of labels may hold 200,000 rows.`);
  });
  return rows;
}
