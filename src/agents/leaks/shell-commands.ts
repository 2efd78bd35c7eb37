import { basename } from 'node:path';
import { type SimpleCommand, shellTokensIn, simpleCommandsOf } from '../../languages/common/shell-tokens.ts';
import { AGENT_SUPPORT } from '../../languages/parts.ts';

const LONGEST_SCRIPT = 2 ** 17;
const DEEPEST = 4;

export interface Command extends Omit<SimpleCommand, 'tokens'> {
  /** The program, by its base name, and its arguments. */
  words: string[];
}

const WRAPPER = /^(sudo|env|time|timeout|nice|nohup|exec|xargs|if|then|else|elif|do|while|until|[!{])$/;
const SHELL = /^(ba|z|da)?sh$/;

function unwrapped(words: string[]): string[] {
  const start = words.findIndex((word) => !WRAPPER.test(word) && !/^(\w+=|-|\d+[smh]?$)/.test(word));
  if (start < 0) return [];
  const [program = '', ...rest] = words.slice(start);
  const all = [basename(program), ...rest];
  return AGENT_SUPPORT.map(({ programStarted }) => programStarted?.(all)).find(Boolean) ?? all;
}

/** The simple commands of a shell script, near enough to tell what it runs from what it only quotes or writes. */
export function commandsIn(script: string, depth = 0): Command[] {
  return simpleCommandsOf(shellTokensIn(script.slice(0, LONGEST_SCRIPT))).flatMap(
    ({ tokens, ...command }) => {
      const given = tokens.filter(
        ({ kind }, index) => kind === 'word' && tokens[index - 1]?.kind !== 'redirection',
      );
      const words = unwrapped(given.map(({ value }) => value));
      if (words.length === 0) return [];
      if (!SHELL.test(words[0] ?? '') || depth >= DEEPEST) return [{ ...command, words }];
      const flag = words.findIndex((word) => /^-[a-z]*c$/.test(word));
      return commandsIn(flag > 0 ? (words[flag + 1] ?? '') : command.input, depth + 1);
    },
  );
}
