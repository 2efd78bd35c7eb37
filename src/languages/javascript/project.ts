import { posix } from 'node:path';
import {
  hasIn,
  type ProjectKind,
  readIn,
  type TestCommand,
  type TreeFiles,
  upFrom,
} from '../common/project.ts';
import { joinWithAnd, runIn, stepsIn } from '../common/shell.ts';
import { type PackageJson, readPackageJson } from './package-json.ts';
import { findManager, type Manager } from './package-managers.ts';
import { JEST_JUNIT, JUNIT_FOLDER, readRunnerCall, writeRunnerCall } from './test-runners.ts';

const MOST_STEPS = 200;
const BUILDS = /^(tsc|tsup|babel|rollup|webpack|esbuild|unbuild|tshy|grunt|gulp|make|node-gyp)$/;
const TASK_RUNNERS = /^(grunt|gulp|make)$/;
// Before version 1, tap has no reporters, and prints TAP only with this.
const TAP_ENV = { TAP: '1' };
const JEST_ENV = {
  JEST_JUNIT_OUTPUT_DIR: JUNIT_FOLDER,
  JEST_JUNIT_UNIQUE_OUTPUT_NAME: 'true',
  JEST_JUNIT_REPORT_TEST_SUITE_ERRORS: 'true',
  JEST_JUNIT_SUITE_NAME: '{filepath}',
  JEST_JUNIT_CLASSNAME: '{classname}',
  JEST_JUNIT_TITLE: '{title}',
};

const hasTestScript = ({ scripts }: PackageJson): boolean =>
  typeof scripts?.test === 'string' && !scripts.test.includes('no test specified');

/** The scripts that one step starts, each with the words that it passes on. */
function scriptsCalled([program = '', ...words]: string[], names: string[]): string[][] {
  if (/^(run-[sp]|npm-run-all)$/.test(program)) {
    const fits = (word: string, name: string): boolean =>
      word.endsWith('*') ? name.startsWith(word.replace(/\*+$/, '')) : word === name;
    return words.flatMap((word) =>
      names.filter((name) => fits(word.replace(/["']/g, ''), name)).map((name) => [name]),
    );
  }
  if (!/^(npm|pnpm|yarn|node)$/.test(program) || (program === 'node' && words[0] !== '--run')) return [];
  const at = words.findIndex((word) => !/^(run|run-script|-.*)$/.test(word));
  return names.includes(words[at] ?? '') ? [words.slice(at).filter((word) => word !== '--')] : [];
}

/** All that `npm test` comes to, through the scripts that it calls, up to the hooks that follow it. */
function testSteps({ scripts = {} }: PackageJson): string[][] {
  let room = MOST_STEPS;
  const expand = ([name = '', ...passed]: string[]): string[][] => {
    const steps = [`pre${name}`, name].flatMap((key) => stepsIn(String(scripts[key] ?? '')));
    steps.at(-1)?.push(...passed);
    return steps.flatMap((words) => {
      const called = scriptsCalled(words, Object.keys(scripts));
      return called.length > 0 && room-- > 0 ? called.flatMap(expand) : [words];
    });
  };
  return expand(['test']);
}

const lacksMain = (files: TreeFiles, folder: string, { main, exports }: PackageJson): boolean =>
  (JSON.stringify([main, exports]).match(/[\w./-]+\.[cm]?js(?=")/g) ?? []).some(
    (target) => !hasIn(files, folder, target),
  );

/** For `make RULE`: the steps of that rule's recipe, less the lines that only make can spell out. */
function recipeSteps([program, rule = '', ...more]: string[], makefile: string): string[][] {
  if (program !== 'make' || more.length > 0 || !/^[\w-]+$/.test(rule)) return [];
  const recipe = new RegExp(`^${rule} *:.*((\\n\\t.*)*)`, 'm').exec(makefile.replace(/\\\n\s*/g, ' '))?.[1];
  const lines = (recipe ?? '').split('\n').filter((line) => !line.includes('$'));
  return lines.flatMap((line) => stepsIn(line.replace(/^[\s@+-]+/, '')));
}

/** Calls the runner itself, so that each test is named, and no linter or coverage threshold fails the run. */
function testCommand(files: TreeFiles, folder: string, manager: Manager): TestCommand {
  const manifest = readPackageJson(files, folder);
  if (!hasTestScript(manifest)) return { run: 'node --test --test-reporter=tap', format: 'tap' };
  const steps = testSteps(manifest);
  // A rule may first build what is missing, and must then run whole.
  const makefile = lacksMain(files, folder, manifest) ? '' : readIn(files, folder, 'Makefile');
  const calls = steps
    .flatMap((words) => [words, ...recipeSteps(words, makefile)])
    .flatMap((words) => readRunnerCall(words) ?? []);
  const [first] = calls;
  if (first) {
    const { format } = first.runner;
    const commands = calls.filter(({ runner }) => runner.format === format).map(writeRunnerCall);
    const run = [...new Set(commands)].join('; ');
    return format === 'junit' ? { run, format, report: `${JUNIT_FOLDER}/*.xml` } : { run, format };
  }
  const script = steps.find(([program, file = '']) => program === 'node' && /test|spec/.test(file));
  if (script && manifest.devDependencies?.tape) return { run: script.slice(0, 2).join(' '), format: 'tap' };
  return { run: `${manager.name} test`, format: 'exit-code' };
}

/** The steps of the test script, less tasks that check: a build that ran the tests would fail where they are meant to. */
function stepsBesideTests(manifest: PackageJson): string[][] {
  const steps = testSteps(manifest);
  return steps.filter((words) => {
    const at = words.findIndex((word) => TASK_RUNNERS.test(word));
    return at < 0 || (words !== steps.at(-1) && !/\b(test|spec|check|lint)/.test(words.slice(at).join(' ')));
  });
}

/** A build is run only where the tests need it, since it is often slow and fussy. */
function needsBuild(files: TreeFiles, folder: string, manifest: PackageJson): boolean {
  const isBuilding = (words: string[]): boolean =>
    words.some((word) => BUILDS.test(word)) && !words.includes('--noEmit');
  const steps = stepsBesideTests(manifest);
  const readsSources = steps.some((words) =>
    /^(jest|vitest|tsx)$/.test(readRunnerCall(words)?.runner.name ?? ''),
  );
  return steps.some(isBuilding) || (lacksMain(files, folder, manifest) && !readsSources);
}

function usesSibling(files: TreeFiles, { root }: Manager, manifest: PackageJson): boolean {
  const wanted = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
  return [...files.paths]
    .filter((path) => path.endsWith('/package.json') && upFrom(path).includes(root))
    .some((path) => wanted.includes(String(readPackageJson(files, posix.dirname(path)).name)));
}

function buildCommand(files: TreeFiles, folder: string, manager: Manager): string | undefined {
  const manifest = readPackageJson(files, folder);
  const command = `${manager.name} run build`;
  const hasRootBuild = manager.root !== folder && readPackageJson(files, manager.root).scripts?.build;
  if (hasRootBuild && usesSibling(files, manager, manifest)) return runIn(manager.root, folder, command);
  if (!needsBuild(files, folder, manifest)) return undefined;
  if (manifest.scripts?.build) return command;
  const steps = stepsBesideTests(manifest).filter(([program = '']) => BUILDS.test(program));
  return joinWithAnd(...steps.map((words) => `${words[0] === 'make' ? '' : 'npx '}${words.join(' ')}`));
}

export const nodeProject: ProjectKind = {
  rank: 40,
  runsLooseScripts: true,
  manifests: ['package.json'],
  // A workspace often keeps one suite for all its packages.
  ownerOf: (files, folder) =>
    upFrom(folder).find((each) => hasTestScript(readPackageJson(files, each))) ?? folder,
  describe(files, folder) {
    const manager = findManager(files, folder);
    const manifest = readPackageJson(files, folder);
    const test = testCommand(files, folder, manager);
    const usesJest = test.run.includes('jest-junit');
    const tools = [manager.package, usesJest && JEST_JUNIT].filter(Boolean);
    const hasDependencies =
      manager.root !== folder ||
      manifest.workspaces !== undefined ||
      Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).length > 0;
    return {
      tool: manager.name,
      setup: joinWithAnd(
        tools.length > 0 && `npm install --global --prefix ~/.local ${tools.join(' ')}`,
        hasDependencies && runIn(manager.root, folder, manager.install),
      ),
      build: buildCommand(files, folder, manager),
      test,
      env: { ...manager.env, ...(usesJest && JEST_ENV), ...(/\bnpx tap /.test(test.run) && TAP_ENV) },
    };
  },
};
