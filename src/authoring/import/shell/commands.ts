// Reads enough of a script to tell which programs it starts. Nothing that is read here is run.

import { dropWhile } from 'es-toolkit/array';
import { shellTokensIn, simpleCommandsOf, unspaced } from '../../../languages/common/shell-tokens.ts';
import { InputError } from '../../../verdict/input-error.ts';
import type { ImportOptions } from '../format.ts';

const PREFIX = /^(?:\w+=.*|sudo|env|then|else|do|if|time|[!{])$/s;
const MOST_NESTED_SHELLS = 4;

/** Each simple command, as its words, from its program on. What looks like a redirection stays, as in `name>=1.0`. */
export const commandsIn = (script: string, depth = 0): string[][] =>
  simpleCommandsOf(shellTokensIn(script)).flatMap(({ tokens, input }) => {
    const words = dropWhile(unspaced(tokens, 'value'), (word) => PREFIX.test(word));
    const runsInput = /^(ba)?sh$/.test(words[0] ?? '') && depth < MOST_NESTED_SHELLS;
    return words.length === 0 ? [] : [words, ...(runsInput ? commandsIn(input, depth + 1) : [])];
  });

export const isSystemInstaller = ([program = '']: string[]): boolean =>
  /^(apt|apt-get|apt-key|add-apt-repository|dpkg|yum|dnf|apk|conda|mamba)$/.test(program);

export const systemPackagesIn = (script: string): string[] =>
  commandsIn(script)
    .filter((words) => isSystemInstaller(words) && words.includes('install'))
    .flatMap((words) => words.slice(words.indexOf('install') + 1))
    .filter((word) => /^[a-z\d][\w.+:=*~-]*$/i.test(word));

/** The URLs that `git clone` is given. */
export const clonesIn = (script: string): string[] =>
  commandsIn(script)
    .filter((words) => words[0] === 'git' && words.includes('clone'))
    .flatMap((words) => words.find((word) => /^\w+:\/\//.test(word)) ?? []);

const DOWNLOAD =
  /^(?:wget|curl|git clone|gclient sync|svn (?:co|checkout|export)|hg clone|bazel(?:isk)? build|bazel_build_fuzz_tests)(?= |$)/;

/** The programs that cannot work without a network. */
export const downloadsIn = (script: string): string[] => [
  ...new Set(
    commandsIn(script).flatMap((words) => {
      // As in `flock FILE -c COMMAND`.
      const inner = /^(flock|sh|bash)$/.test(words[0] ?? '') ? words[words.indexOf('-c') + 1] : undefined;
      return DOWNLOAD.exec(inner ?? words.join(' '))?.[0] ?? [];
    }),
  ),
];

/** A user who gives a set-up has taken the downloads on. */
export function refuseDownloads(buildScript: string, { setup }: ImportOptions): void {
  const programs = downloadsIn(buildScript);
  if (programs.length > 0 && setup === undefined)
    throw new InputError(
      `Its build.sh downloads, with ${programs.join(' and ')}, and a build has no network. Do that in --setup, and take it out of the script.`,
    );
}
