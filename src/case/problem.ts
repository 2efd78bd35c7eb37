import { InputError } from '../verdict/input-error.ts';

/** The keys and list positions that lead to a value in a case file. */
export type Path = readonly PropertyKey[];

/** Something wrong with the value at `path`, or with its key. */
export interface Problem {
  path: Path;
  atKey?: boolean;
  message: string;
}

/** Something wrong at an offset in the text. */
export interface Mistake {
  offset: number;
  message: string;
}

export const MAX_LISTED = 20;

/** One `FILE:LINE:COLUMN: message` line a mistake, in the file's order. */
export function refusal(file: string, text: string, mistakes: Mistake[]): InputError {
  // An alias repeats the mistakes of its anchor.
  const distinct = new Map(mistakes.map((mistake) => [`${mistake.offset} ${mistake.message}`, mistake]));
  const sorted = [...distinct.values()].sort((a, b) => a.offset - b.offset);
  const lines = sorted.slice(0, MAX_LISTED).map(({ offset, message }) => {
    const before = text.slice(0, offset).split('\n');
    return `${file}:${before.length}:${(before.at(-1) ?? '').length + 1}: ${message}`;
  });
  if (sorted.length > MAX_LISTED) lines.push(`${file}: There are more problems. Mend these first.`);
  return new InputError(lines.join('\n'));
}

/** The author's text, made short and safe for a terminal. */
export function quote(text: string): string {
  const short = text.length > 120 ? `${text.slice(0, 117)}...` : text;
  const visible = short.replace(
    /[\p{Cc}\p{Cf}\u00a0\u2028\u2029]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
  return `\`${visible}\``;
}

/** `a, b or c`. */
export const orList = (words: string[]): string => `${words.slice(0, -1).join(', ')} or ${words.at(-1)}`;
