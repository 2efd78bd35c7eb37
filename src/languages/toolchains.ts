import { linesOf } from './common/reports/lines.ts';

export interface Toolchain {
  name: string;
  /** A command, or a sentence. */
  cure: string;
}

interface Known extends Toolchain {
  /** The names that its programs go by. */
  programs?: RegExp;
  /** How other tools say that it is not there. */
  complaint?: RegExp;
  /** A command that prints its version, and fails without it. */
  version?: string;
}

const apt = (packages: string): string => `sudo apt-get install ${packages}`;
const program = (name: string, cure: string, more: Partial<Known> = {}): Known => ({
  name,
  cure,
  programs: new RegExp(`^${name.replaceAll('+', '\\+')}$`),
  version: `${name} --version`,
  ...more,
});

export const LIBFUZZER: Known = {
  name: 'libFuzzer',
  cure: apt('clang libclang-rt-dev llvm'),
  complaint: /cannot (find|open) \S*libclang_rt\.fuzzer/,
};

export const TOOLCHAINS: Known[] = [
  program('node', 'Put Node on the PATH, in a folder that other users can read.'),
  program('npm', 'Install npm.', { programs: /^np[mx]$/ }),
  program('python', apt('python3'), { programs: /^python3$/, version: 'python3 --version' }),
  program('make', apt('make'), {
    programs: /^g?make$/,
    complaint: /a build program corresponding to "Unix M/,
  }),
  program('cc', apt('build-essential'), {
    programs: /^(g?cc|ld|as|ar)$/,
    complaint: /No CMAKE_C_COMPILER could be found|no acceptable C compiler found/,
  }),
  program('c++', apt('g++'), {
    programs: /^[cg]\+\+$/,
    complaint: /No CMAKE_CXX_COMPILER could be found|cannot execute .cc1plus/,
  }),
  program('clang', apt('clang'), { programs: /^clang(\+\+)?$/ }),
  LIBFUZZER,
  {
    name: "clang's sanitizer runtime",
    cure: apt('libclang-rt-dev'),
    complaint: /cannot (find|open) \S*libclang_rt\.\w+san/,
  },
  program('cmake', apt('cmake')),
  program('ctest', apt('cmake')),
  program('ninja', apt('ninja-build'), { complaint: /a build program corresponding to "Ninja/ }),
  program('go', apt('golang-go'), { version: 'go version' }),
  program('cargo', apt('cargo')),
  program('rustc', apt('rustc')),
  program('cargo-fuzz', 'cargo install cargo-fuzz', { complaint: /^error: no such (sub)?command: `fuzz`/ }),
  program('java', apt('default-jdk-headless'), {
    version: 'java -version',
    complaint: /^The JAVA_HOME environment variable is not defined correctly/,
  }),
  program('javac', apt('default-jdk-headless'), {
    version: 'javac -version',
    complaint: /No compiler is provided in this environment/,
  }),
  program('mvn', apt('maven'), { version: 'mvn --batch-mode --version' }),
];

/** How shells, make, env, timeout, CMake, rustc and go say that they could not start a program. */
const NOT_FOUND = [
  /^\S+: (?:(?:line )?\d+: )?(?:exec: )?([^\s:]+): (?:command )?not found$/,
  /^g?make(?:\[\d+\])?: ([^\s:]+): (?:No such file or directory|Command not found)$/,
  /^\S*(?:env:|timeout: failed to run command) ['‘]([^\s'’]+)['’]: No such file or directory$/,
  /^ *(\S+) is not a full path and was not found in the PATH/,
  /^ *Could not find (?:the )?compiler (?:set|specified) in (?:the )?environment variable \w+: (\S+?)\.?$/,
  /^ccache: error: Could not find compiler "(\S+)" in PATH/,
  /^(?:error: linker|cgo: C compiler) [`"](\S+)[`"] not found/,
];

function byProgram(written: string): Toolchain | undefined {
  // Any other path leads into the project, whose scripts are the case's business.
  const name = written.replace(/^(\/usr(\/local)?)?\/bin\//, '');
  const [, compiler] = /^(gcc|g\+\+|clang(?:\+\+)?)-\d\d?$/.exec(name) ?? [];
  if (compiler) return { name, cure: apt(name.replace('clang++', 'clang')) };
  return TOOLCHAINS.find(({ programs }) => programs?.test(name));
}

/**
 * The toolchain that a failed command says it could not find. A typo or a script of the project is none.
 * Any code can print these words, so blame the machine only for what a run of the base printed.
 */
export function missingToolchain(output: string): Toolchain | undefined {
  let previous = '';
  for (const { text } of linesOf(output)) {
    const line = text.slice(0, 500);
    if (!line) continue;
    // CMake gives a compiler's name a paragraph of its own.
    const views = [line, `${previous} ${line.trim()}`];
    const names = views.flatMap((view) => NOT_FOUND.flatMap((pattern) => pattern.exec(view)?.[1] ?? []));
    const found =
      names.map(byProgram).find(Boolean) ?? TOOLCHAINS.find(({ complaint }) => complaint?.test(line));
    if (found) return { name: found.name, cure: found.cure };
    previous = line;
  }
  return undefined;
}
