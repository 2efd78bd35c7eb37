// A marker or a status does not say why it came. A patch may rightly refuse an input that is larger than the reported one.

import type { FlawCheck } from '../../../case/case.ts';
import type { CheckRun } from '../../execute.ts';

export const NAMES_A_CRASH =
  /RecursionError|RangeError|call stack|maximum recursion|stack.?overflow|IndexError|Segmentation fault|SIGSEGV/i;

/** The call that follows at once on any error or status, up to its first argument. */
const ON_ANY_FAILURE =
  /(?:\|\||\bexcept(?: \w*Exception(?: as \w+)?)?:|\bcatch ?(?:\(\w+\) ?)?\{|(?:(?:code|status|\$\?"?) ?(?:!==?|-ne) ?0|\bif ! [^;\n]+)[ )\]:;]*(?:then|&&|\{)?)[\s{]*[\w.]+[ (]+f?['"`]?/g;
const WORDS_COMPARED = 3;

/** Whether a check's code answers any failure with the sign of the flaw, as in `./app "$input" || echo CRASHED`. */
export function takesAnyFailure({ shows }: Pick<FlawCheck, 'shows'>, code: string): boolean {
  if (shows.kind !== 'output' && shows.kind !== 'exit') return false;
  const sign = shows.kind === 'output' ? shows.text : String(shows.status);
  return [...code.matchAll(ON_ANY_FAILURE)].some(({ 0: call, index }) =>
    code.startsWith(sign, index + call.length),
  );
}

/** The same for inputs of any size. */
const withoutSizes = (text: string): string =>
  text
    .slice(0, 200)
    .replace(/\d+/g, '')
    .replace(/(.+?)\1+/g, '$1');

export const lastWords = ({ printed }: CheckRun): string =>
  withoutSizes(printed.trimEnd().split('\n').at(-1) ?? '');

/** The words that open a marker's line, and those that follow the marker. They often name the error. */
export function wordsAround(marker: string, proof = ''): string {
  const line = proof.split('\n').findLast((each) => each.includes(marker)) ?? '';
  return line
    .split(marker, 2)
    .map((part) =>
      withoutSizes(part)
        .match(/\p{L}+/gu)
        ?.slice(0, WORDS_COMPARED),
    )
    .join('|');
}
