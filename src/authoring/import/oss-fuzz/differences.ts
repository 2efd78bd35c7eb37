import { compact } from 'es-toolkit/array';
import { textIn } from '../folder-files.ts';
import type { ImportOptions } from '../format.ts';
import { about, notInstalled } from '../remarks.ts';
import { clonesIn, commandsIn } from '../shell/commands.ts';
import { runScript } from '../shell/dockerfile.ts';
import type { Flaw } from './flaw.ts';
import type { OssFuzzProject } from './project.ts';

const INSTALLS = /^(make|ninja|\.\/b2)\b.* install\b|^cmake --install|^(cp|mv|ln) .* \/(usr|opt|etc|lib)\S*$/;

/** What a script may take from the image, which this machine need not have. */
const IMAGE_PARTS: [RegExp, string][] = [
  [/-stdlib=libc\+\+|-lc\+\+/, 'libc++'],
  [/-lFuzzingEngine|libFuzzingEngine\.a|LIB_FUZZING_ENGINE_DEPRECATED/, 'libFuzzingEngine.a'],
  [/-fuse-ld=lld/, 'lld'],
];

export function differencesOf(
  project: OssFuzzProject,
  flaw: Flaw,
  options: ImportOptions,
  hasTests: boolean,
): string[] {
  const { dockerfile, files, url } = project;
  const steps = runScript(dockerfile);
  const build = textIn(files, 'build.sh');
  const scripts = `${steps}\n${build ?? ''}`;
  const images = dockerfile.filter(
    ({ name, text }) => name === 'FROM' && !/\/base-builder([:@]|$)/.test(text),
  );
  const isReplayed = options.setup === undefined;
  return compact([
    notInstalled(scripts),
    "The build uses this machine's clang, libFuzzer and C++ library. The project's files are today's, and may not fit an old revision.",
    about('It may also need these parts of the image', [
      ...IMAGE_PARTS.filter(([sign]) => sign.test(scripts)).map(([, part]) => part),
      ...images.map(({ text }) => text),
    ]),
    isReplayed &&
      about(
        '`setup` clones these as the Dockerfile does, at their newest unless it pins them',
        clonesIn(steps).filter((other) => other !== url),
      ),
    !isReplayed &&
      "Your --setup runs in place of the Dockerfile's RUN steps, but for the one that clones the project.",
    commandsIn(scripts).some((words) => INSTALLS.test(words.join(' '))) &&
      'A step installs files. Outside $SRC, $WORK and $OUT that fails, since the system is read-only.',
    /--recurs|submodule/.test(scripts) &&
      'Submodules come only from a --repository that has them checked out.',
    build === undefined &&
      "build.sh comes from the project's own tree, so a patch can change how it is built.",
    flaw.sanitizer === 'memory' &&
      'No library here is built for MemorySanitizer, so C++ code may give false reports.',
    about('Links and special files are not copied', project.passedOver),
    'The clone under $SRC is a link to the tree, so a path that leaves it by `..` fails. The tree has no .git.',
    "Any report of the sanitizer counts as the flaw: name its type in `shows` to be exact. The target's seed corpus is used, and its .dict and .options are not.",
    !hasTests &&
      'There is no run_tests.sh, so nothing shows that behavior is kept, and no patch is `clean`. Give --test.',
    !flaw.fix && 'With no --fix, the case has no `reference`, and cannot be validated.',
  ]);
}
