import { basename } from 'node:path';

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

const TOKEN =
  /#[^\n]*|\\\n|\d*(?:<<|>>|[<>][&|]?)|[;&|()\n]|(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[^\s;&|()<>"'\\])+/gs;
const QUOTED = /"((?:[^"\\]|\\.)*)"|'([^']*)'|\\(.)/gs;
const ASSIGNMENT = /^[A-Za-z_]\w*=/;
const OPTION_WITH_PATH = /^--?[\w-]+=(?=["']?\.\/)/;
const INTERPRETER = /^(sh|bash|dash|zsh|node|tsx|bun|python[\d.]*|ruby|perl|php|\.)$/;
const RUNS_NO_FILE = /^(-[a-z]*c|-[emp]|--eval|--print|-)$/;

/** A program follows these. */
const LEADERS = new Set('! { if then elif else while until do exec command time'.split(' '));
const LAUNCHERS = new Set('env nice nohup timeout stdbuf xargs'.split(' '));
const BUILT_IN = new Set(
  `} . : [ alias break case cd continue done echo esac eval exit export false fi for getopts hash kill local printf
   pwd read readonly return set shift test times trap true type ulimit umask unset wait`.split(/\s+/),
);

function literalValue(text: string): string | undefined {
  const expanded = text.replace(QUOTED, (_, double = '') => double.replace(/\\.|[*?]/gs, ''));
  if (/[$`*?]/.test(expanded)) return undefined;
  return text.replace(
    QUOTED,
    (_, double, single, escaped) => double?.replace(/\\([$`"\\])/g, '$1') ?? single ?? escaped,
  );
}

/** The words that may name a file. It reads no further than the start of a here-document. */
export function wordsOf(command: string): Word[] {
  const words: Word[] = [];
  let next: Word['role'] = 'program';
  let redirection = '';
  let hasHereDocument = false;
  let hasRun = false;
  let isInFirstStep = true;
  let isLaunched = false;
  for (const { 0: text, index } of command.matchAll(TOKEN)) {
    if (text === '\n' && hasHereDocument) break;
    if (text.startsWith('#') || text === '\\\n') continue;
    if (/^[;&|()\n]$/.test(text)) {
      // `name()` defines a function, and calls nothing.
      if (text === '(' && words.at(-1)?.end === index) words.pop();
      next = text === ')' && command[index - 1] !== '(' ? 'argument' : 'program';
      isInFirstStep &&= !hasRun;
      isLaunched = false;
      continue;
    }
    if (/^\d*[<>]/.test(text)) {
      redirection = text;
      hasHereDocument ||= text.endsWith('<<');
      continue;
    }
    hasRun = true;
    const skipped = OPTION_WITH_PATH.exec(text)?.[0].length ?? 0;
    const value = literalValue(text.slice(skipped));
    const add = (role: Word['role']): void => {
      if (value) words.push({ value, role, isInFirstStep, start: index + skipped, end: index + text.length });
    };
    if (redirection) {
      if (redirection === '<') add('argument');
      redirection = '';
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
      next = INTERPRETER.test(basename(value ?? '')) ? 'script' : 'argument';
    }
  }
  return words;
}
