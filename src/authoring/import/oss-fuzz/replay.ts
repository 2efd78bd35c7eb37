// Turns a Dockerfile into a script for oss-fuzz.sh, which defines `step`, `copy` and `fetch`.
import { shellWord } from '../../../languages/common/shell.ts';
import { INSIDE } from '../../../sandbox/sandbox.ts';
import { InputError } from '../../../verdict/input-error.ts';
import { type Instruction, listedWords } from '../shell/dockerfile.ts';

const WORD = /(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|\S)+/gs;
const PART = /\\(.)|\$(?:(\w+)|\{(\w+)(?::-([\w./-]*))?\})|./gs;

/** The image's own folders, which scripts often spell out, are under the sandbox's home. */
export const relocated = (text: string): string =>
  text.replace(
    /(?<=^|[\s="':]|\s-[IL])\/(src|out|work)(?=[/\s"';:]|$)(?<!(?:\$\{?\w+\}?|\))["']\/\w+)/g,
    `${INSIDE.home}/$1`,
  );

/** A word as Docker reads it: quotes go and variables are expanded, but no command in it runs. */
export function dockerWord(word: string): string {
  let [quote, written] = ['', ''];
  const literal = (text: string): string => text.replace(/["\\$`]/g, '\\$&');
  for (let at = 0; at < word.length; ) {
    PART.lastIndex = at;
    const [part = '', escaped, bare, braced, fallback] = quote === "'" ? [word[at]] : (PART.exec(word) ?? []);
    at += part.length;
    const name = bare ?? braced;
    if (part === quote) quote = '';
    else if (!quote && /^["']$/.test(part)) quote = part;
    else if (name) written += `\${${name}${fallback === undefined ? '' : `:-${fallback}`}}`;
    else written += literal(escaped && (!quote || /["\\$]/.test(escaped)) ? escaped : part);
  }
  return `"${written}"`;
}

function assignments({ name, text }: Instruction): string[] {
  const words: string[] = text.match(WORD) ?? [];
  const [first = ''] = words;
  const pairs =
    first.includes('=') || name === 'ARG' ? words : [`${first}=${text.slice(first.length).trim()}`];
  return pairs.flatMap((pair) => {
    const [, variable, value = ''] = /^([a-z_]\w*)=(.*)$/is.exec(pair) ?? [];
    return variable ? `export ${variable}=${dockerWord(value)}` : [];
  });
}

function copies(instruction: Instruction): string[] {
  const words: string[] = listedWords(instruction) ?? instruction.text.match(WORD) ?? [];
  const sources = words.slice(0, -1);
  const to = dockerWord(`${words.at(-1)}${sources.length > 1 ? '/' : ''}`);
  return sources.map((from) => `${/^"?https?:/.test(from) ? 'fetch' : 'copy'} ${dockerWord(from)} ${to}`);
}

function linesOf(instruction: Instruction): string[] {
  const { name, text } = instruction;
  if (name === 'ENV' || name === 'ARG') return assignments(instruction);
  if (name === 'COPY' || name === 'ADD') return copies(instruction);
  if (name === 'WORKDIR') return [`mkdir -p -- ${dockerWord(text)}`, `cd -- ${dockerWord(text)}`];
  return name === 'RUN'
    ? [`step ${shellWord(listedWords(instruction)?.map(shellWord).join(' ') ?? text)}`]
    : [];
}

export function replayScript(instructions: Instruction[]): string {
  if (
    instructions.filter(({ name }) => name === 'FROM').length > 1 ||
    instructions.some(({ flags }) => flags.some((flag) => flag.startsWith('--from')))
  )
    throw new InputError('Its Dockerfile takes files from another image, and no image is used.');
  if (
    instructions.some(
      ({ name, text }) => ['RUN', 'COPY'].includes(name) && /(?<!<)<<-?["']?[a-z]/i.test(text),
    )
  )
    throw new InputError('Its Dockerfile has a here-document, which is not read. Move it to a file.');
  const lines = instructions.flatMap((each) => linesOf({ ...each, text: relocated(each.text) }));
  return ["# The project's Dockerfile, for oss-fuzz.sh to replay.", ...lines, ''].join('\n');
}
