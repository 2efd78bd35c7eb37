import { linesOf } from './common/reports/lines.ts';
import { apt, type Toolchain } from './common/toolchain.ts';
import { LANGUAGES } from './index.ts';
import { NATIVE_LAST } from './parts.ts';

export const TOOLCHAINS = LANGUAGES.flatMap(({ toolchains = [] }) => toolchains);

export const SELF_TESTS = [
  ...LANGUAGES.flatMap(({ fuzzer }) => fuzzer?.selfTest ?? []),
  ...NATIVE_LAST.flatMap(({ selfTests = [] }) => selfTests),
];

/** How shells, env, timeout and the toolchains say that they could not start a program. */
const NOT_FOUND = [
  /^\S+: (?:(?:line )?\d+: )?(?:exec: )?([^\s:]+): (?:command )?not found$/,
  /^\S*(?:env:|timeout: failed to run command) ['‘]([^\s'’]+)['’]: No such file or directory$/,
  ...TOOLCHAINS.flatMap(({ notFound = [] }) => notFound),
];

function byProgram(written: string): Toolchain | undefined {
  // Any other path leads into the project, whose scripts are the case's business.
  const name = written.replace(/^(\/usr(\/local)?)?\/bin\//, '');
  const release = TOOLCHAINS.map(({ packageOf }) => packageOf?.(name)).find(Boolean);
  return release ? { name, cure: apt(release) } : TOOLCHAINS.find(({ programs }) => programs?.test(name));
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
