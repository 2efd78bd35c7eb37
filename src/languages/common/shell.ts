import { posix } from 'node:path';

const PIECE = /(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|&(?!&)|[^\s&;\\])+|&&|;/gs;

/** Text as one word of a command. */
export const shellWord = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;

/** The steps that `&&` or `;` joins in a script, each as its words. Quotes stay as they were written. */
export function stepsIn(script: string): string[][] {
  const steps: string[][] = [[]];
  for (const piece of script.match(PIECE) ?? []) {
    if (piece === '&&' || piece === ';') steps.push([]);
    else steps.at(-1)?.push(piece);
  }
  return steps.filter((words) => words.length > 0);
}

/** The script with other text for each `&&` that is outside quotes. */
export const replaceAnds = (script: string, text: string): string =>
  script.replace(PIECE, (piece) => (piece === '&&' ? text : piece));

export const joinWithAnd = (...commands: (string | false | undefined)[]): string | undefined =>
  commands.filter(Boolean).join(' && ') || undefined;

/** A command for `folder`, to be started in `from`. */
export const runIn = (folder: string, from: string, command: string): string =>
  folder === from ? command : `(cd ${shellWord(posix.relative(from, folder))} && ${command})`;
