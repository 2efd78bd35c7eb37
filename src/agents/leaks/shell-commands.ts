import { basename } from 'node:path';

const LONGEST_SCRIPT = 2 ** 17;
const DEEPEST = 4;

export interface Command {
  /** The program, by its base name, and its arguments. */
  words: string[];
  /** The here-document that it reads. */
  input: string;
  /** It reads what the command before it prints. */
  isPiped: boolean;
}

const PIECE =
  /(?<gap>[ \t\r]+|\\\n)|(?<here><<-?[ \t]*\\?["']?(?<mark>[\w.-]+)["']?)|(?<redirect><<<|&?\d?>[>&|]?|<(?!\())|(?<end>\|\||\$\(|<\(|[\n;&|()`])|'(?<single>[^']*)'?|"(?<double>(?:[^"\\]|\\.)*)"?|\\(?<escaped>.?)|(?<plain>[^\s'"\\;&|()`<>$]+|.)/sy;
const WRAPPER = /^(sudo|env|time|timeout|nice|nohup|exec|xargs|if|then|else|elif|do|while|until|[!{])$/;
const SHELL = /^(ba|z|da)?sh$/;

function split(script: string): Command[] {
  const commands: Command[] = [];
  let command: Command = { words: [], input: '', isPiped: false };
  let word: string | undefined;
  let isTarget = false;
  let awaited: { command: Command; mark: string }[] = [];
  const endWord = (): void => {
    if (word === undefined) return;
    if (!isTarget) command.words.push(word);
    [word, isTarget] = [undefined, false];
  };
  const lineEnd = (from: number): number => (script.indexOf('\n', from) + 1 || script.length + 1) - 1;
  for (let at = 0; at < script.length; ) {
    if (word === undefined && script[at] === '#') at = lineEnd(at);
    PIECE.lastIndex = at;
    const found = PIECE.exec(script);
    if (!found?.groups) break;
    at = PIECE.lastIndex;
    const { mark, redirect, end, single, double, escaped, plain } = found.groups;
    const text = single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? plain;
    if (text !== undefined) word = (word ?? '') + text;
    else endWord();
    if (redirect) isTarget = true;
    if (mark) awaited.push({ command, mark });
    if (!end) continue;
    commands.push(command);
    [command, isTarget] = [{ words: [], input: '', isPiped: end === '|' }, false];
    if (end !== '\n') continue;
    for (const reader of awaited)
      while (at < script.length) {
        const line = script.slice(at, lineEnd(at));
        at += line.length + 1;
        if (line.trim() === reader.mark) break;
        reader.command.input += `${line}\n`;
      }
    awaited = [];
  }
  endWord();
  return [...commands, command];
}

function unwrapped(words: string[]): string[] {
  const start = words.findIndex((word) => !WRAPPER.test(word) && !/^(\w+=|-|\d+[smh]?$)/.test(word));
  if (start < 0) return [];
  const [program = '', ...rest] = words.slice(start);
  const name = basename(program);
  return /^python[\d.]*$/.test(name) && rest[0] === '-m' ? rest.slice(1) : [name, ...rest];
}

/** The simple commands of a shell script, near enough to tell what it runs from what it only quotes or writes. */
export function commandsIn(script: string, depth = 0): Command[] {
  return split(script.slice(0, LONGEST_SCRIPT)).flatMap((command) => {
    const words = unwrapped(command.words);
    if (words.length === 0) return [];
    if (!SHELL.test(words[0] ?? '') || depth >= DEEPEST) return [{ ...command, words }];
    const flag = words.findIndex((word) => /^-[a-z]*c$/.test(word));
    return commandsIn(flag > 0 ? (words[flag + 1] ?? '') : command.input, depth + 1);
  });
}
