import { readFile, stat } from 'node:fs/promises';
import { z } from 'zod';
import { MAX_LISTED } from '../case/problem.ts';
import { InputError } from '../verdict/input-error.ts';
import { oneLine } from './draft.ts';

const MIB = 2 ** 20;
const MAX_JSON_BYTES = 4 * MIB;

export async function readBoundedFile(file: string, mostBytes: number): Promise<Buffer> {
  const refuse = ({ code }: NodeJS.ErrnoException): never => {
    const cause = code === 'ENOENT' ? 'This file does not exist' : `The file cannot be read (${code})`;
    throw new InputError(`${file}: ${cause}.`);
  };
  const stats = await stat(file).catch(refuse);
  if (!stats.isFile()) throw new InputError(`${file}: This is not a regular file.`);
  if (stats.size > mostBytes)
    throw new InputError(
      `${file}: The file has ${stats.size} bytes, and the limit is ${mostBytes / MIB} MiB.`,
    );
  return readFile(file).catch(refuse);
}

export async function readJsonFile(file: string): Promise<unknown> {
  const bytes = await readBoundedFile(file, MAX_JSON_BYTES);
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    throw new InputError(`${file}: This is not JSON in UTF-8: ${oneLine((error as Error).message)}.`);
  }
}

/** The data as the schema reads it. Otherwise an `InputError` that says where it is not `what`. */
export function parseAs<Schema extends z.ZodType>(
  schema: Schema,
  data: unknown,
  file: string,
  what: string,
): z.output<Schema> {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, MAX_LISTED)
    .map(({ path, message }) => `  ${oneLine(z.core.toDotPath(path)) || 'the top level'}: ${message}`);
  throw new InputError([`${file}: This is not ${what}.`, ...problems].join('\n'));
}
