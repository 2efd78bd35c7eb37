// Reads enough of a script to tell which programs it starts. Nothing that is read here is run.

const PIECE = /\\\n|#[^\n]*|(?:"(?:[^"\\]|\\.)*"|'[^']*'|\$\(\w+\)|\\[^\n]|[^\s;&|()"'\\])+|[;&|()\n]/gs;
const QUOTED = /"((?:[^"\\]|\\.)*)"|'([^']*)'|\\(.)/gs;
const PREFIX = /^(?:\w+=.*|sudo|env|then|else|do|if|time|[!{])$/s;

/** A word, as its program gets it. Variables stay as they were written. */
const unquoted = (word: string): string =>
  word.replace(QUOTED, (_, double?: string, single?: string, escaped?: string) =>
    double === undefined ? (single ?? escaped ?? '') : double.replace(/\\(["\\$`])/g, '$1'),
  );

/** Each simple command, as its words, from its program on. */
export function commandsIn(script: string): string[][] {
  const commands: string[][] = [[]];
  for (const [piece] of script.matchAll(PIECE)) {
    const words = commands.at(-1) as string[];
    if (piece === '\\\n' || piece.startsWith('#')) continue;
    if (/^[;&|()\n]$/.test(piece)) commands.push([]);
    else if (words.length > 0 || !PREFIX.test(piece)) words.push(unquoted(piece));
  }
  return commands.filter((words) => words.length > 0);
}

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
