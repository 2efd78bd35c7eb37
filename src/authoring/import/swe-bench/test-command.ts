import { posix } from 'node:path';
import { type Project, type TreeFiles, upFrom } from '../../../languages/common/project.ts';
import { shellWord } from '../../../languages/common/shell.ts';
import { InputError } from '../../../verdict/input-error.ts';
import type { Instance } from './instance.ts';

const UNITTEST_NAME = /^\w+ \(([\w.]+)\)$/;
const NODE_ID = /^([^\s:]+\.py)::/;
const EVALUATED = />>>>> Start Test Output.*\n([\s\S]*?)\n.*>>>>> End Test Output/;

export interface Suite {
  instance: Instance;
  project?: Project;
  tree: TreeFiles;
  /** The files that the test patch writes. */
  written: string[];
  /** The user's command. */
  given?: string;
}

/** The command that runs these tests. With `alone`, it runs as few others as it can. */
export type InstanceTestCommand = (names: string[], alone?: boolean) => string;

const words = (list: string[]): string => [...new Set(list)].map(shellWord).join(' ');
const moduleOf = (path: string): string => path.replace(/(\/__init__)?\.py$/, '').replaceAll('/', '.');

function pytestTargets(names: string[], written: string[], alone = false): string[] {
  const sources = written.filter((path) => path.endsWith('.py'));
  const tests = sources.filter((path) => /(^|\/)((unit)?tests?(_[^/]*)?|[^/]*_tests?)\.py$/.test(path));
  const targets = names.flatMap((name) => {
    const file = NODE_ID.exec(name)?.[1];
    if (!file) return tests.length > 0 ? tests : sources;
    // The list may have cut the parameters short, and pytest refuses an id that it lacks.
    return alone ? name.replace(/[[\s].*/s, '') : file;
  });
  return targets.map((target) => (target.startsWith('-') ? `./${target}` : target));
}

/** Names that end in a class and a method are cut to their modules. A docstring in place of a name tells none. */
function unittestModules(names: string[], written: string[], folder: string): string[] {
  const listed = names.map((name) => UNITTEST_NAME.exec(name)?.[1]?.replace(/\.[A-Z]\w*(\.\w+)?$/, ''));
  const changed = written
    .filter((path) => /(^|\/)test[^/]*\.py$/.test(path) && upFrom(path).includes(folder))
    .map((path) => moduleOf(posix.relative(folder, path)));
  return listed.flatMap((module) => module ?? changed);
}

/** A project whose tests are named from inside their folder keeps a runner there, which loads its settings. */
function unittestCommand({ instance, tree, written }: Suite): InstanceTestCommand {
  const all = [...instance.FAIL_TO_PASS, ...instance.PASS_TO_PASS];
  const packages = new Set(all.flatMap((name) => UNITTEST_NAME.exec(name)?.[1]?.split('.')[0] ?? []));
  const around = written.flatMap((path) => upFrom(posix.dirname(path)));
  const folder =
    around.find((each) => tree.paths.has(posix.join(each, 'runtests.py'))) ??
    posix.dirname(around.findLast((each) => packages.has(posix.basename(each))) ?? '.');
  const script = posix.join(folder, 'runtests.py');
  const isInSight = tree.paths.has(script);
  const serial = !isInSight || tree.read(script).includes('--parallel') ? ' --parallel 1' : '';
  const runner =
    isInSight || folder !== '.'
      ? `python ${shellWord(`./${script}`)} --verbosity 2${serial}`
      : 'python -m unittest -v';
  return (names) => {
    const modules = unittestModules(names, written, folder);
    return `${runner} ${words(modules.length > 0 ? modules : unittestModules(all, written, folder))}`;
  };
}

const usesUnittest = ({ FAIL_TO_PASS, PASS_TO_PASS }: Instance): boolean =>
  [...FAIL_TO_PASS, ...PASS_TO_PASS].some((name) => UNITTEST_NAME.test(name));

export function testCommand(suite: Suite): InstanceTestCommand {
  const { instance, project, written, given } = suite;
  if (given !== undefined) return () => given;
  if (!project)
    throw new InputError('Cannot tell how its project is tested. Give --test, with --setup if it needs one.');
  if (!['python', 'go', 'rust'].includes(project.language))
    throw new InputError(
      `Its tests are in ${project.language}, where SWE-bench names them by a parser for each repository. Give --test: a command that prints those names in TAP, or after check marks.`,
    );
  const evaluated = EVALUATED.exec(instance.eval_script ?? '')?.[1];
  const configured = instance.install_config?.test_cmd?.join('; ');
  // The tox of a container runs in an environment that is already there.
  if (evaluated && !/\btox\b/.test(evaluated)) return () => evaluated;
  if (project.language !== 'python') {
    const packages = written
      .filter((path) => path.endsWith('_test.go'))
      .map((path) => `./${posix.dirname(path)}`);
    const go = `go test -vet=off -count=1 -v ${words(packages) || './...'}`;
    return () =>
      configured?.replace(/\bcargo test\b(?![^;]*--no-fail-fast)/g, '$& --no-fail-fast') ??
      (project.language === 'go' ? go : (project.test?.run ?? 'cargo test --no-fail-fast'));
  }
  if (usesUnittest(instance)) return unittestCommand(suite);
  const pytest = configured && /\bpy\.?test\b/.test(configured) ? configured : 'python -m pytest';
  return (names, alone) =>
    `${pytest} -rA --maxfail=0 --continue-on-collection-errors ${words(pytestTargets(names, written, alone))}`;
}
