import { InputError } from '../../verdict/input-error.ts';
import { MIB, parseAs, parseJson } from '../json-file.ts';
import { readLines } from '../json-lines.ts';
import { ATTEMPT_FORMAT, type Attempt, attemptRow, keyOf } from './attempt.ts';

const BOUNDS = { fileBytes: 1024 * MIB, lineBytes: MIB };
const MOST_ATTEMPTS = 2_000_000;

export interface AttemptRows {
  /** One for each case, agent, condition and repeat. Of two rows, the later one stands. */
  attempts: Attempt[];
  /** The earlier rows of those that stand twice. */
  doubled: Attempt[];
  /** The number of a last line that was cut short, as by a kill. */
  tornLine?: number;
}

/** Refuses a format that a later release wrote. */
export function checkVersion(data: unknown, known: number, place: string): void {
  const version = (data as { version?: unknown } | null)?.version;
  if (typeof version === 'number' && version > known)
    throw new InputError(`${place} has format version ${version}. Upgrade patchassay to open it.`);
}

export async function readAttempts(file: string): Promise<AttemptRows> {
  const byKey = new Map<string, Attempt>();
  const doubled: Attempt[] = [];
  let tornLine: number | undefined;
  for await (const { number, text, isEnded } of readLines(file, BOUNDS)) {
    const place = `${file}:${number}`;
    let data: unknown;
    try {
      data = parseJson(text, place);
    } catch (error) {
      if (isEnded || !text.startsWith('{')) throw error;
      tornLine = number;
      break;
    }
    checkVersion(data, ATTEMPT_FORMAT, place);
    const attempt: Attempt = parseAs(attemptRow, data, place, 'an attempt');
    const key = keyOf(attempt);
    const earlier = byKey.get(key);
    if (earlier) doubled.push(earlier);
    if (byKey.set(key, attempt).size + doubled.length > MOST_ATTEMPTS)
      throw new InputError(`${file}: A file may hold 2,000,000 attempts.`);
  }
  return { attempts: [...byKey.values()], doubled, tornLine };
}
