// The one reader of shell scripts. It takes any text, and runs none of it.
// tree-sitter's grammar will not do: it loses the commands after `cat <<END;`, and joins a line to one that starts with `\`.

export interface ShellToken {
  /** An operator ends a command, as `&&`, `|`, a parenthesis and a line end do. */
  kind: 'word' | 'redirection' | 'operator';
  /** As it was written. */
  text: string;
  /** As a program gets it. Variables and substitutions stay as they were written. */
  value: string;
  start: number;
  end: number;
  /** The tokens of each command substitution in a word, outside its quotes. */
  inner: ShellToken[][];
  /** For the word after `<<`, the here-document that it ends. */
  document?: string;
}

const PIECE =
  /(?<gap>[ \t\r]+)|(?<joint>\\\n)|(?<opening>[$<]\(|`)|(?<redirection>\d?<(?:<[<-]?|&)?|&?\d?>[>&|]?)|(?<operator>&&|\|\||[\n;&|()])|'(?<single>[^']*)'?|"(?<double>(?:[^"\\]|\\.)*)"?|\\(?<escaped>.?)|[^\s'"\\;&|()`<>$]+|./sy;
const DEEPEST = 16;

const lineEnd = (script: string, from: number): number =>
  (script.indexOf('\n', from) + 1 || script.length + 1) - 1;

/** Reads the here-documents that a line's tokens begin, and returns where the next line of commands starts. */
function readDocuments(script: string, from: number, line: ShellToken[]): number {
  let at = from;
  for (const mark of line.filter((_, index) => /^\d?<<-?$/.test(line[index - 1]?.text ?? ''))) {
    mark.document = '';
    while (at < script.length) {
      const text = script.slice(at, lineEnd(script, at));
      at += text.length + 1;
      if (text.trim() === mark.value) break;
      mark.document += `${text}\n`;
    }
  }
  return at;
}

/** Reads up to the `closer` of a substitution, and past it. */
function read(script: string, from: number, closer = '', depth = 0): { tokens: ShellToken[]; end: number } {
  const tokens: ShellToken[] = [];
  let word: ShellToken | undefined;
  let [at, lineStart, open] = [from, 0, 0];
  while (at < script.length) {
    if (!word && script[at] === '#') at = lineEnd(script, at);
    const start = at;
    PIECE.lastIndex = start;
    const { 0: text = '', groups = {} } = PIECE.exec(script) ?? {};
    const { gap, joint, opening, redirection, operator, single, double, escaped } = groups;
    at += text.length;
    if (text === '' || (text === closer && open === 0)) break;
    if (joint) continue;
    if (gap || redirection || operator) {
      word = undefined;
      const kind = operator ? 'operator' : 'redirection';
      if (!gap) tokens.push({ kind, text, value: text, start, end: at, inner: [] });
      open = Math.max(0, open + Number(text === '(') - Number(text === ')'));
      if (text === '\n')
        [at, lineStart] = [readDocuments(script, at, tokens.slice(lineStart)), tokens.length];
      continue;
    }
    if (!word) {
      word = { kind: 'word', text: '', value: '', start, end: at, inner: [] };
      tokens.push(word);
    }
    if (opening && depth < DEEPEST) {
      const substitution = read(script, at, opening === '`' ? '`' : ')', depth + 1);
      word.inner.push(substitution.tokens);
      at = substitution.end;
    }
    word.text += script.slice(start, at);
    word.value += single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? script.slice(start, at);
    word.end = at;
  }
  return { tokens, end: at };
}

export const shellTokensIn = (script: string): ShellToken[] => read(script, 0).tokens;

/** Tokens with nothing between them become one, such as `2>&1`. */
export function unspaced(tokens: ShellToken[], key: 'text' | 'value'): string[] {
  const words: string[] = [];
  for (const [index, token] of tokens.entries())
    words.push((tokens[index - 1]?.end === token.start ? words.pop() : '') + token[key]);
  return words;
}

export interface SimpleCommand {
  /** Its words and redirections. */
  tokens: ShellToken[];
  /** The here-documents that it reads. */
  input: string;
  /** It reads what the command before it prints. */
  isPiped: boolean;
}

/** Each is followed by those that are substituted into it. */
export function simpleCommandsOf(all: ShellToken[]): SimpleCommand[] {
  let last: SimpleCommand = { tokens: [], input: '', isPiped: false };
  const commands = [last];
  for (const token of all) {
    if (token.kind === 'operator') {
      last = { tokens: [], input: '', isPiped: token.text === '|' };
      commands.push(last);
    } else last.tokens.push(token);
    last.input += token.document ?? '';
  }
  return commands
    .filter(({ tokens }) => tokens.length > 0)
    .flatMap((command) => [
      command,
      ...command.tokens.flatMap(({ inner }) => inner.flatMap(simpleCommandsOf)),
    ]);
}
