import { posix } from 'node:path';
import { escapeRegExp } from 'es-toolkit/string';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import { leavesOf } from '../detectors/values.ts';

const QUOTED_IN_A_PROOF = 60;
const LOCAL_START = new RegExp(`^(${INSIDE.tree}|${INSIDE.home}|/tmp)(?=/)`);

/** A pattern that JavaScript and Python read alike. It leaves open what depends on the machine or the run. */
function patternFor(text: string, again: string): string {
  if (!posix.isAbsolute(text) || (text === again && !LOCAL_START.test(text)))
    return `^${escapeRegExp(text)}$`;
  const [names, others] = [text, again].map((path) => path.replace(LOCAL_START, '').split('/')) as [
    string[],
    string[],
  ];
  return `${names.map((name, index) => (name === others[index] ? escapeRegExp(name) : `[^/]{${name.length}}`)).join('/')}$`;
}

const stringsIn = (value: Json | undefined): string[] =>
  leavesOf(value).flatMap(([, leaf]) => (typeof leaf === 'string' && leaf !== '' ? [leaf] : []));

/**
 * The string that best tells a flawed answer from valid ones: one that the proof names, or else the longest.
 * @param again The same answer from another process.
 */
export function tellingPattern(
  [flawed, again]: (Json | undefined)[],
  valid: (Json | undefined)[],
  proof: string,
): string | undefined {
  const [others, usual] = [stringsIn(again), valid.flatMap(stringsIn)];
  const rank = (text: string): number =>
    text.length + (proof.includes(text.slice(0, QUOTED_IN_A_PROOF)) ? 2 ** 30 : 0);
  return stringsIn(flawed)
    .map((text, index) => ({ text, pattern: new RegExp(patternFor(text, others[index] ?? text)) }))
    .filter(
      ({ pattern }) => others.some((text) => pattern.test(text)) && !usual.some((text) => pattern.test(text)),
    )
    .sort((a, b) => rank(b.text) - rank(a.text))[0]?.pattern.source;
}
