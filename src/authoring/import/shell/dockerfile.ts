import { InputError } from '../../../verdict/input-error.ts';

const MOST_CHARACTERS = 2 ** 16;

export interface Instruction {
  /** In capitals, such as `RUN`. */
  name: string;
  /** Such as `--from=builder`. */
  flags: string[];
  /** The rest, on one line. */
  text: string;
}

export function readDockerfile(text: string): Instruction[] {
  if (text.length > MOST_CHARACTERS) throw new InputError('Its Dockerfile is over the limit of 64 KiB.');
  return text
    .split(/\r?\n/)
    .filter((line) => !/^\s*(#|$)/.test(line))
    .map((line) => `${line.trimEnd()}\n`)
    .join('')
    .replaceAll('\\\n', '')
    .split('\n')
    .flatMap((line) => {
      const [, name, flags = '', rest = ''] = /^(\S+)((?:\s+--\S+)*)(.*)$/s.exec(line.trim()) ?? [];
      return name ? { name: name.toUpperCase(), flags: flags.match(/\S+/g) ?? [], text: rest.trim() } : [];
    });
}

/** The arguments, if they are written as a JSON list. */
export function listedWords({ text }: Instruction): string[] | undefined {
  try {
    const words: unknown = JSON.parse(text);
    return Array.isArray(words) ? words.map(String) : undefined;
  } catch {
    return undefined;
  }
}

/** The commands of every `RUN`, as one script. Their here-documents are not in it, so none may seem to start. */
export const runScript = (instructions: Instruction[]): string =>
  instructions.flatMap(({ name, text }) => (name === 'RUN' ? text.replaceAll('<<', '<') : [])).join('\n');
