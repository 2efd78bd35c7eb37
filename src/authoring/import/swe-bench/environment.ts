// How an instance's project is installed. SWE-bench keeps that in its images, and only some variants in the data.

import { compact } from 'es-toolkit/array';
import type { Project, TreeFiles } from '../../../languages/common/project.ts';
import { shellWord } from '../../../languages/common/shell.ts';
import { detectProject } from '../../../languages/detect.ts';
import { filesAt } from '../../../verify/repository/tree-files.ts';
import { findCommit } from '../../../workspace/sources/run-git.ts';
import type { Files } from '../folder-files.ts';
import { about, notInstalled } from '../remarks.ts';
import { commandsIn, isSystemInstaller } from '../shell/commands.ts';
import type { Clone } from '../source.ts';
import type { Instance } from './instance.ts';

export const IN_VENV = 'export PATH="$PWD/.venv/bin:$PATH"';
const PINS_FILE = 'checks/requirements.txt';
const USUAL_MANIFESTS: [RegExp, string][] = [
  [/\.py$/, 'setup.py'],
  [/\.go$/, 'go.mod'],
  [/\.rs$/, 'Cargo.toml'],
  [/\.[cm]?[jt]sx?$/, 'package.json'],
  [/\.java$/, 'pom.xml'],
];

export interface Environment {
  project?: Project;
  setup?: string;
  env: Record<string, string>;
  tree: TreeFiles;
  files: Files;
  differences: string[];
}

/** With no clone, all that is known of the tree is what the diffs name. */
function guessedTree(paths: string[]): TreeFiles {
  const manifests = USUAL_MANIFESTS.filter(([source]) => paths.some((path) => source.test(path)));
  return { paths: new Set([...paths, ...manifests.map(([, name]) => name)]), read: () => '' };
}

/** The lines that name a release. The others name paths and clones of the machine that they were frozen on. */
const releasesIn = (text: string): string[] =>
  text.split(/\r?\n/).filter((line) => /^\w[^@]*$/.test(line.replace(/\s+#.*/, '')));

/** The requirements that the benchmark's image was built with, as far as the data or the clone tells. */
async function pinsOf(instance: Instance, project: Project, clone: Clone | undefined): Promise<string[]> {
  const { requirements, environment_setup_commit: rev, install_config: config } = instance;
  // One variant has prose under this key.
  if (config && typeof requirements === 'string' && requirements.includes('=='))
    return releasesIn(requirements);
  const commit = clone && rev && (await findCommit(clone.root, rev));
  if (!commit) return [];
  const named = commandsIn(project.setup ?? '').flatMap((words) =>
    words.filter((_, at) => words[at - 1] === '-r'),
  );
  const tree = await filesAt(clone.root, commit);
  return (config?.reqs_path ?? named).flatMap((path) => releasesIn(tree.read(path)));
}

function configuredSetup(config: NonNullable<Instance['install_config']>, hasPins: boolean): string {
  const {
    python,
    packages,
    reqs_path,
    pip_packages = [],
    pre_install = [],
    install = ['pip install -e .'],
  } = config;
  const named = /^\d\.\d+$/.test(python ?? '')
    ? `"$(command -v python${python} || echo python3)"`
    : 'python3';
  const requirements = packages === 'requirements.txt' ? (reqs_path ?? [packages]) : [];
  const listed = /\.(txt|ya?ml)$/.test(packages ?? '') ? [] : commandsIn(packages ?? '').flat();
  const wanted = [
    ...(hasPins ? [] : requirements.flatMap((path) => ['-r', path])),
    ...listed,
    ...pip_packages,
  ];
  const isUsable = (command: string): boolean => !commandsIn(command).some(isSystemInstaller);
  return [
    'set -e',
    `${named} -m venv .venv`,
    IN_VENV,
    ...pre_install.filter(isUsable),
    `pip install ${hasPins ? `-r "$CASE_DIR/${PINS_FILE}" ` : ''}${[...wanted, 'pytest'].map(shellWord).join(' ')}`,
    ...install.filter(isUsable),
  ].join('\n');
}

/** `paths` are those that the instance's diffs name. */
export async function environmentOf(
  instance: Instance,
  clone: Clone | undefined,
  paths: string[],
  givenSetup: string | undefined,
): Promise<Environment> {
  const tree = clone ? await filesAt(clone.root, clone.commit) : guessedTree(paths);
  const project = detectProject(tree, '.', paths);
  const config = instance.install_config;
  const isPython = project?.language === 'python';
  const pins = isPython && givenSetup === undefined ? await pinsOf(instance, project, clone) : [];
  const pinned = pins.length > 0 ? ` && .venv/bin/pip install -r "$CASE_DIR/${PINS_FILE}"` : '';
  const isConfigured = isPython && config !== undefined;
  const setup =
    givenSetup ?? (isConfigured ? configuredSetup(config, pins.length > 0) : project?.setup?.concat(pinned));
  const variables = Object.entries(config?.env_vars ?? {}).filter(([, value]) => value !== null);
  const env = {
    ...project?.env,
    ...Object.fromEntries(variables.map(([name, value]) => [name, `${value}`])),
  };

  const installs = [...(config?.pre_install ?? []), ...(config?.install ?? [])].join('\n');
  const isGuessed = givenSetup === undefined && !isConfigured;
  return {
    project,
    setup: setup?.trim() || undefined,
    env,
    tree,
    files: new Map(pins.length > 0 ? [[PINS_FILE, { content: `${pins.join('\n')}\n` }]] : []),
    differences: compact([
      isGuessed &&
        "The benchmark's image is not used, and the data does not say what it holds. `setup` takes this machine's toolchain, and the newest dependencies that the project allows, which old code may not work with. Pin them with --setup.",
      !clone &&
        'The tree was not read, so the commands are the usual ones for the files that the diffs name. With --repository, they follow the manifests.',
      isGuessed &&
        isPython &&
        pins.length === 0 &&
        instance.environment_setup_commit &&
        '`environment_setup_commit` is not used: no file of requirements could be read at it.',
      isConfigured &&
        givenSetup === undefined &&
        about(
          'Conda is not used. `setup` takes python3 if this machine lacks the version',
          [config.python ?? []].flat(),
        ),
      config && !isPython && 'Of `install_config`, only `test_cmd` and `env_vars` are used.',
      notInstalled(installs),
    ]),
  };
}
