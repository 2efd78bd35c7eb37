// The grammar of cmake-language(7), as far as it tells where commands and blocks start and end.

export interface CmakeCommand {
  /** In lower case. */
  name: string;
  /** Its arguments, without quotes or comments. */
  words: string[];
  /** As written, with the space and comments before it. */
  text: string;
}

/** A command, or a block such as `if`, whose `elseif` and `else` are commands of its body. */
export interface CmakeStatement extends CmakeCommand {
  body?: CmakeStatement[];
  /** The command that closes the block. */
  end?: string;
}

const TOKEN =
  /\s+|#\[(=*)\[[\s\S]*?\]\1\]|#.*|\[(=*)\[[\s\S]*?\]\2\]|"(?:[^"\\]|\\[\s\S])*"|[()]|(?:[^\s()#"\\]|\\[\s\S])+/y;
const BLOCKS = ['if', 'foreach', 'while', 'function', 'macro', 'block'];
const MAX_NESTING = 100;

function readCommands(text: string): { commands: CmakeCommand[]; tail: string } | undefined {
  const commands: CmakeCommand[] = [];
  const tokens = new RegExp(TOKEN);
  let [start, depth] = [0, 0];
  let open: Omit<CmakeCommand, 'text'> | undefined;
  while (tokens.lastIndex < text.length) {
    const token = tokens.exec(text)?.[0];
    if (token === undefined) return undefined;
    if (/^[\s#]/.test(token)) continue;
    if (!open) {
      if (!/^\w+$/.test(token)) return undefined;
      open = { name: token.toLowerCase(), words: [] };
    } else if (token === '(') depth++;
    else if (depth === 0) return undefined;
    else if (token !== ')') open.words.push(token.replace(/^"|"$/g, '').replaceAll('\r\n', '\n'));
    else if (--depth === 0) {
      commands.push({ ...open, text: text.slice(start, tokens.lastIndex) });
      [start, open] = [tokens.lastIndex, undefined];
    }
  }
  return open ? undefined : { commands, tail: text.slice(start) };
}

/** Nothing, for text that CMake refuses too. `tail` is what follows the last command. */
export function parseCmake(text: string): { statements: CmakeStatement[]; tail: string } | undefined {
  const read = readCommands(text);
  if (!read) return undefined;
  const statements: CmakeStatement[] = [];
  const open: CmakeStatement[] = [];
  for (const command of read.commands) {
    const block = open.at(-1);
    if (block && command.name === `end${block.name}`) {
      block.end = command.text;
      open.pop();
      continue;
    }
    const statement = BLOCKS.includes(command.name) ? { ...command, body: [] } : command;
    (block?.body ?? statements).push(statement);
    if ('body' in statement && open.push(statement) > MAX_NESTING) return undefined;
  }
  return open.length > 0 ? undefined : { statements, tail: read.tail };
}

export const flatten = (statements: CmakeStatement[]): CmakeStatement[] =>
  statements.flatMap((statement) => [statement, ...flatten(statement.body ?? [])]);

export function printCmake(statements: CmakeStatement[]): string {
  const texts = (list: CmakeStatement[]): string[] =>
    list.flatMap(({ text, body = [], end }) => [text, ...texts(body), ...(end ? [end] : [])]);
  // Each command needs a line of its own, and one that started its file has no newline before it.
  return texts(statements)
    .map((text, at) => (at === 0 || /^\s*(#.*\s*)?\n/.test(text) ? text : `\n${text.replace(/^\ufeff/, '')}`))
    .join('');
}
