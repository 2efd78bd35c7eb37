import { basename } from 'node:path';
import { type ShellToken, shellTokensIn } from '../../languages/common/shell-tokens.ts';
import { AGENT_SUPPORT } from '../../languages/parts.ts';

/** A word of a shell command whose value is known before the command runs. */
export interface Word {
  value: string;
  /** `script` is what an interpreter is told to run. */
  role: 'program' | 'script' | 'argument';
  /** Nothing runs before it, so nothing can have made the file that it names. */
  isInFirstStep: boolean;
  start: number;
  end: number;
}

const QUOTED = /"((?:[^"\\]|\\.)*)"|'([^']*)'|\\(.)/gs;
const ASSIGNMENT = /^[A-Za-z_]\w*=/;
const OPTION_WITH_PATH = /^--?[\w-]+=(?=["']?\.\/)/;
const INTERPRETERS = [
  /^(sh|bash|dash|zsh|perl|\.)$/,
  ...AGENT_SUPPORT.flatMap(({ interpreter }) => interpreter ?? []),
];
const RUNS_NO_FILE = /^(-[a-z]*c|-[emp]|--eval|--print|-)$/;

/** A program follows these. */
const LEADERS = new Set('! { if then elif else while until do exec command time'.split(' '));
const LAUNCHERS = new Set('env nice nohup timeout stdbuf xargs'.split(' '));
const BUILT_IN = new Set(
  `} . : [ alias break case cd continue done echo esac eval exit export false fi for getopts hash kill local printf
   pwd read readonly return set shift test times trap true type ulimit umask unset wait`.split(/\s+/),
);

function isLiteral({ text, inner }: ShellToken): boolean {
  const expanded = text.replace(QUOTED, (_, double = '') => double.replace(/\\.|[*?]/gs, ''));
  return inner.length === 0 && !/[$`*?]/.test(expanded);
}

function wordsAmong(tokens: ShellToken[], isAtStart: boolean): Word[] {
  const words: Word[] = [];
  let next: Word['role'] = 'program';
  let hasRun = false;
  let isInFirstStep = isAtStart;
  let isLaunched = false;
  for (const [index, token] of tokens.entries()) {
    const { kind, text, start, end } = token;
    const before = tokens[index - 1];
    if (kind === 'redirection') continue;
    if (kind === 'operator') {
      // `name()` defines a function, and calls nothing.
      if (text === '(' && words.at(-1)?.end === start) words.pop();
      next = text === ')' && before?.text !== '(' ? 'argument' : 'program';
      isInFirstStep &&= !hasRun;
      isLaunched = false;
      continue;
    }
    for (const inner of token.inner) words.push(...wordsAmong(inner, false));
    hasRun = true;
    const skipped = OPTION_WITH_PATH.exec(text)?.[0].length ?? 0;
    const value = isLiteral(token) ? token.value.slice(skipped) : '';
    const add = (role: Word['role']): void => {
      if (value) words.push({ value, role, isInFirstStep, start: start + skipped, end });
    };
    if (before?.kind === 'redirection') {
      if (before.text === '<') add('argument');
    } else if (next === 'argument' || skipped > 0) add('argument');
    else if (next === 'script') {
      if (!text.startsWith('-')) add('script');
      if (!text.startsWith('-') || RUNS_NO_FILE.test(text)) next = 'argument';
    } else if (LEADERS.has(text) || LAUNCHERS.has(text)) isLaunched = true;
    else if (ASSIGNMENT.test(text)) isInFirstStep &&= !text.startsWith('PATH=');
    // What follows an option may be its value, and no program.
    else if (isLaunched && text.startsWith('-')) isInFirstStep = false;
    else if (!(isLaunched && /^[\d.]+[smhd]?$/.test(text))) {
      if (!BUILT_IN.has(text)) add('program');
      next = INTERPRETERS.some((name) => name.test(basename(value))) ? 'script' : 'argument';
    }
  }
  return words;
}

/** The words that may name a file. */
export const wordsOf = (command: string): Word[] => wordsAmong(shellTokensIn(command), true);
