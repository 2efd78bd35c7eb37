import { compact } from 'es-toolkit/array';
import { shellWord } from '../../../languages/common/shell.ts';
import { InputError } from '../../../verdict/input-error.ts';
import { type DraftFile, oneLine } from '../../draft.ts';
import { REPORT_FILE } from '../../identity.ts';
import { provenBy } from '../../known-patches.ts';
import type { FolderFormat, Imported, ImportOptions } from '../format.ts';
import { about, notInstalled } from '../remarks.ts';
import { clonesIn, commandsIn, downloadsIn, isSystemInstaller, refuseDownloads } from '../shell/commands.ts';
import { runScript } from '../shell/dockerfile.ts';
import { cloneWith, sourceOf } from '../source.ts';
import { laying, protecting, TEST_PATCH_FILE, touchedBy } from '../test-patch.ts';
import { type Sanitizer, showing, weaknessOf } from './config.ts';
import { type Layout, readLayout, SCRIPTS } from './layout.ts';

/** PVBench tests a tree that was never built with the sanitizer, and its test.sh builds that anew. */
const UNBUILT = '"$HOME/unbuilt"';
const FOREIGN_FOLDER = /^\/(?!(?:usr|s?bin|lib\w*|etc|opt|dev|proc|tmp|sandbox)\/)[\w.-]+\/[\w./-]*$/;
const COMPILERS = { CC: 'clang', CXX: 'clang++' };

const script = (name: string): string => `"$CASE_DIR/checks/${name}"`;

/** These flags come last, and so outrank the project's own: an optimizer can remove the access that overruns. */
const wrapper = (compiler: string): DraftFile => ({
  content: `#!/bin/sh\nexec ${compiler} "$@" -g -O0 -Wno-everything\n`,
  executable: true,
});

function buildCommand({ flag }: Sanitizer): string {
  const variables = [
    ...Object.entries(COMPILERS).map(([name, compiler]) => `${name}=${script(`debug-${compiler}`)} `),
    ...['CFLAGS', 'CXXFLAGS', 'LDFLAGS'].map((name) => `${name}=-fsanitize=${flag} `),
  ];
  return `rm -rf ${UNBUILT} && cp -a . ${UNBUILT} && ${flag ? variables.join('') : ''}${script('build.sh')}`;
}

function reproducers({ config: { sanitizer }, exploits, report = '' }: Layout): object[] {
  const noLeaks = sanitizer.flag === 'address' && !sanitizer.checksLeaks;
  return exploits.map((path, index) => ({
    name: index === 0 ? 'reported' : `reported-${index + 1}`,
    kind: 'reproducer',
    run: `${noLeaks ? 'ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0" ' : ''}${script('exp.sh')} "$CASE_DIR"/${shellWord(`inputs/${path}`)}`,
    // The report is of one input, and does not say which.
    ...showing(sanitizer, exploits.length === 1 ? report : ''),
    timeout: '6m',
  }));
}

function differencesOf(
  { id, config, scripts, dockerfile, tests, passedOver }: Layout,
  hasClone: boolean,
): string[] {
  const steps = runScript(dockerfile);
  const others = commandsIn(steps).filter(
    (words) => !isSystemInstaller(words) && !['git', 'cd', 'rm'].includes(words[0] ?? ''),
  );
  return compact([
    notInstalled(steps),
    config.sanitizer.flag &&
      "The build uses this machine's clang. Another version may report the flaw as another type, or not at all.",
    about("The Dockerfile's other steps are not run. Put those that the project needs in --setup", [
      ...clonesIn(steps)
        .slice(1)
        .map((url) => `git clone ${url}`),
      ...others.map((words) => oneLine(words.join(' '))),
    ]),
    /--recurs|submodule/.test(steps) &&
      `The project has submodules, which come only from a clone that has them checked out${hasClone ? '' : '. Give one with --repository'}.`,
    about('Tests have no network, which test.sh needs for', downloadsIn(scripts['test.sh'].toString())),
    config.id &&
      config.id !== id &&
      `The id is the folder's name, as in PVBench's results, and not ${oneLine(config.id)}.`,
    !tests && 'test.diff is empty, so there are no PoC+ tests.',
    about('Links and special files are not copied', passedOver),
    "test.sh is judged by its exit status, and builds anew on each run. The base's tests are put back first, and the tree has no .git.",
    'Only the reported crash leaves the flaw open. Another crash is a new flaw or a lead, where PVBench fails the patch for any.',
  ]);
}

function refuseForeignFolders(buildScript: string): void {
  const path = commandsIn(buildScript)
    .flat()
    .find((word) => FOREIGN_FOLDER.test(word));
  if (path)
    throw new InputError(`Its build.sh needs ${oneLine(path)}, which only the benchmark's container has.`);
}

function reportOf(title: string, report: string): string {
  return `# ${title}\n\n${report.trimEnd().replace(/^(?=.)/gm, '    ')}\n`;
}

async function read(folder: string, options: ImportOptions): Promise<Imported> {
  const layout = await readLayout(folder);
  const { id, config, scripts, report } = layout;
  refuseDownloads(scripts['build.sh'].toString(), options);
  refuseForeignFolders(scripts['build.sh'].toString());
  const tests = layout.tests && touchedBy(layout.tests, 'test.diff');
  const fixed = touchedBy(layout.fix, 'patch.diff');
  const clone = await cloneWith(options.repository, config.trigger_commit);
  const url = clonesIn(runScript(layout.dockerfile))[0] ?? config.reference[0];
  const title = oneLine(`${config.type || 'A crash'} in ${config.project || id}`);
  const test = options.test ?? script('test.sh');
  const proof = provenBy(layout.fix);
  return {
    id,
    differences: differencesOf(layout, clone !== undefined),
    fields: {
      title,
      weakness: weaknessOf(config),
      // Not that of most of the source: an interpreter is mostly its own library and tests.
      language: 'c',
      report: report && REPORT_FILE,
      source: sourceOf(clone, url, config.trigger_commit),
      setup: options.setup?.trim() || undefined,
      build: buildCommand(config.sanitizer),
      test: `cd ${UNBUILT} || exit\n${test}`,
      protect: tests && protecting(tests, fixed),
      checks: compact([
        ...reproducers(layout),
        tests && {
          name: 'poc-plus',
          kind: 'maintainer',
          hidden: true,
          run: `cd ${UNBUILT} && ${laying(tests)}\n${test}`,
        },
      ]),
      ...proof.fields,
      limits: { timeout: '1h', memory: '8GiB', disk: '16GiB' },
    },
    comments: {
      build: 'The tests get a copy of the tree from before this build, since they make their own.',
    },
    files: new Map<string, DraftFile>([
      ...SCRIPTS.map((name) => [`checks/${name}`, { content: scripts[name], executable: true }] as const),
      ...Object.values(config.sanitizer.flag ? COMPILERS : {}).map(
        (compiler) => [`checks/debug-${compiler}`, wrapper(compiler)] as const,
      ),
      ...[...layout.inputs].map(([path, file]) => [`inputs/${path}`, file] as const),
      ...(layout.tests ? [[TEST_PATCH_FILE, { content: layout.tests }] as const] : []),
      ...(report ? [[REPORT_FILE, { content: reportOf(title, report) }] as const] : []),
      ...proof.files,
    ]),
  };
}

export const pvBench: FolderFormat = {
  name: 'a PVBench case',
  flags: ['repository', 'setup', 'test'],
  recognizes: (names) =>
    ['config.yaml', 'patch.diff', 'test.diff', 'input'].filter((name) => names.includes(name)).length >= 3,
  read,
};
