import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { checkFile, MIB, parseJson, readJsonFile, refuseUnreadable } from '../../store/json-file.ts';
import { readLines } from '../../store/json-lines.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { FileFormat, Found, Item } from './format.ts';
import { sweBench } from './swe-bench/format.ts';
import { trailOfBits } from './trail-of-bits/format.ts';

const FORMATS: FileFormat[] = [trailOfBits, sweBench];
const MOST_JSON_BYTES = 256 * MIB;
const LINES = { fileBytes: 4096 * MIB, lineBytes: 64 * MIB };

const damaged = (place: string, error: unknown): Item => ({ place, read: () => Promise.reject(error) });

function itemOf(data: unknown, place: string, formats: FileFormat[]): Item {
  const format = formats.find(({ recognizes }) => recognizes(data));
  const names = formats.map(({ name }) => name).join(', or ');
  if (!format) return damaged(place, new InputError(`${place}: This is not ${names}.`));
  const { instance_id, case_id } = data as Record<string, unknown>;
  const name = [instance_id, case_id].find((value) => typeof value === 'string');
  return { name, place, format, read: (options) => format.read(data, place, options) };
}

async function* itemsByLine(file: string): AsyncGenerator<Item> {
  try {
    for await (const { number, text } of readLines(file, LINES)) {
      const place = `${file}:${number}`;
      try {
        yield itemOf(parseJson(text, place), place, [sweBench]);
      } catch (error) {
        yield damaged(place, error);
      }
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    yield damaged(file, new InputError(`${error.message} The lines after it were not read.`));
  }
}

/** Told by two lines, so that a damaged first one loses no other. */
async function isJsonLines(file: string): Promise<boolean> {
  const lines: string[] = [];
  try {
    for await (const { text } of readLines(file, LINES)) if (lines.push(text) === 2) break;
  } catch (error) {
    // A long line may be a whole list. Any other fault is named when the file is read.
    if (!(error instanceof InputError)) throw error;
  }
  const [first = '', second] = lines;
  const isObject = (line: string): boolean => line.startsWith('{') && line.endsWith('}');
  if (second === undefined) return isObject(first) && /\.(jsonl|ndjson)$/i.test(file);
  return isObject(first) || (!first.startsWith('[') && isObject(second));
}

async function refuseParquet(file: string): Promise<void> {
  const start = await buffer(createReadStream(file, { end: 3 })).catch((error: unknown) =>
    refuseUnreadable(file, error),
  );
  if (start.toString() === 'PAR1')
    throw new InputError(
      `${file}: This is Parquet. Turn it into JSON lines first, as with pandas and pyarrow:\n  python3 -c "import pandas, sys; pandas.read_parquet(sys.argv[1]).to_json('instances.jsonl', orient='records', lines=True, date_format='iso')" FILE`,
    );
}

export async function findInFile(file: string): Promise<Found> {
  await checkFile(file, LINES.fileBytes);
  await refuseParquet(file);
  if (await isJsonLines(file)) return { many: itemsByLine(file) };
  const data = await readJsonFile(file, MOST_JSON_BYTES);
  if (!Array.isArray(data)) return { one: itemOf(data, file, FORMATS) };
  return { many: data.map((each, index) => itemOf(each, `${file}[${index}]`, [sweBench])) };
}
