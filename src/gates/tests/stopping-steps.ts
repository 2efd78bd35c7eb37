// Finds the steps of a shell script whose failure would end it, and starts them through a program of ours.
import { type ShellToken, shellTokensIn } from '../../languages/common/shell-tokens.ts';

const OPENS_CONDITION = /^(if|elif|while|until)$/;
const LEADS_IN = /^(if|elif|while|until|then|else|do|time|\{|[A-Za-z_]\w*\+?=.*)$/s;
/** The shell's own words, and small tools that a script asks or prepares with. */
const STARTS_NO_TESTS =
  /^([.:![\]{}]+|alias|break|builtin|case|cat|cd|chmod|cmp|command|continue|cp|declare|diff|done|echo|esac|eval|exec|exit|export|false|fi|for|function|getopts|[ef]?grep|hash|kill|let|ln|local|ls|mapfile|mkdir|mv|popd|printf|pushd|read|readonly|return|rm|select|set|shift|shopt|source|test|touch|trap|true|type|typeset|ulimit|umask|unset|wait|which|\w+_\w+)$/;
const SETS_ERREXIT = /^(?:#!\S+(?: \w+)?|[ \t]*set(?: +[-+]?\w+)*?) +([-+])(?:[a-z]*e|o +errexit)/gm;
const ENDS_SCRIPT = /^\s*(?:\{[^}]*)?\b(exit|return|die|fail)\b/;
const READS_STATUS = /^[\s;]*(?!exit\b)[^\n;]*\$\?/;

interface ScriptStep {
  /** From its program on. */
  words: ShellToken[];
  /** The operators that follow it, up to the end of its `&&` and `||` list. */
  joints: ShellToken[];
}

/** The simple commands of a script, but for conditions and what only looks like a command. */
function commandsIn(script: string): ScriptStep[] {
  const commands: ScriptStep[] = [];
  const tokens = shellTokensIn(script);
  let [list, words] = [[] as ScriptStep[], [] as ShellToken[]];
  let [depth, isCondition, textUntil] = [0, false, ''];
  for (const [index, token] of tokens.entries()) {
    const { text, kind, start } = token;
    const before = tokens[index - 1];
    if (textUntil) {
      if (text === textUntil) textUntil = '';
    } else if (text === '[[') textUntil = ']]';
    // An array, a function's name or arithmetic.
    else if (text === '(' && before?.end === start && (before.kind === 'word' || before.text === '('))
      [textUntil, words] = [')', []];
    else if (kind !== 'operator') {
      if (words.length > 0 || !LEADS_IN.test(text)) words.push(token);
      else isCondition = OPENS_CONDITION.test(text) || (isCondition && !/^(then|do)$/.test(text));
    } else {
      if (words.length > 0 && !isCondition) list.push({ words, joints: [] });
      words = [];
      for (const { joints } of list) joints.push(token);
      // With none open, it ends the patterns of a `case`.
      if (text === ')' && depth === 0) list = [];
      depth = Math.max(0, depth + Number(text === '(') - Number(text === ')'));
      if (/^[\n;&]$/.test(text) && !/^(&&|\|\|?)$/.test(before?.text ?? '')) commands.push(...list.splice(0));
    }
  }
  return [...commands, ...list, ...(words.length > 0 && !isCondition ? [{ words, joints: [] }] : [])];
}

/** Whether the script does something with the command's failure, other than to end. */
function isHandled(script: string, { words, joints }: ScriptStep): boolean {
  const or = joints.find(({ text }) => text === '||');
  if (or) return !ENDS_SCRIPT.test(script.slice(or.end, or.end + 500));
  const end = words.at(-1)?.end ?? 0;
  // This one is meant to fail.
  if (joints[0]?.text === '&&' && ENDS_SCRIPT.test(script.slice(joints[0].end, joints[0].end + 500)))
    return true;
  return words[0]?.text === '!' || READS_STATUS.test(script.slice(end, end + 500));
}

/** The words of each command whose failure is the script's failure, or is lost. */
export const unhandledCommands = (script: string): string[][] =>
  commandsIn(script)
    .filter((command) => !isHandled(script, command))
    .map(({ words }) => words.map(({ value }) => value));

export const functionsIn = (script: string): string[] =>
  Array.from(
    script.matchAll(/^[ \t]*(?:function +([\w:-]+)|([\w:-]+) *\(\))/gm),
    ([, first, second = '']) => first ?? second,
  );

export interface StepRules {
  /** It is given a step's name, and then its words. */
  program: string;
  /** No program can start these. */
  functions: ReadonlySet<string>;
  /** The script is run as if by `sh -e`. */
  endsAtFailure: boolean;
}

export function withStepsThrough(script: string, { program, functions, endsAtFailure }: StepRules): string {
  const switches = [...script.matchAll(SETS_ERREXIT)];
  // A function may be written above the `set -e` under which it runs.
  const hasErrexit = (at: number): boolean =>
    (switches.findLast(({ index }) => index < at)?.[1] ?? (endsAtFailure ? '-' : switches[0]?.[1])) === '-';
  return commandsIn(script).reduceRight((rest, command) => {
    const [{ text, kind, start }] = command.words as [ShellToken];
    const stops = hasErrexit(start) || command.joints.some((joint) => /^(&&|\|\|)$/.test(joint.text));
    const isProgram = kind === 'word' && !STARTS_NO_TESTS.test(text) && !functions.has(text);
    if (!stops || !isProgram || isHandled(script, command)) return rest;
    const name = script
      .slice(start, command.words.at(-1)?.end)
      .replace(/[^\w./=:*@ -]/g, '')
      .slice(0, 200);
    return `${rest.slice(0, start)}${program} '${name}' ${rest.slice(start)}`;
  }, script);
}
