import { posix } from 'node:path';
import { capturesIn } from '../common/patterns.ts';
import {
  foldersAt,
  hasIn,
  type Project,
  type ProjectKind,
  readIn,
  type TestCommand,
  type TreeFiles,
  upFrom,
} from '../common/project.ts';
import { shellWord } from '../common/shell.ts';

const GEMFILES = ['Gemfile', 'gems.rb'];
const TEST_FOLDERS = ['test', 'tests', 'spec'];
/** The names of test files, as a pattern and as Ruby's glob. */
export const TEST_NAME = /(^|\/)((test|spec|tc)_(?!helper\.)[^/]*|[^/]*_(test|spec)|tests?)\.rb$/;
const TEST_GLOB = '{test_*,spec_*,tc_*,*_test,*_spec,test,tests}.rb';
const NO_TEST = /\/(fixtures|dummy|support)\//;
const FRAMEWORK = /minitest|test\/unit|(test|spec)_helper|["']helper["']|^\s*def test_|^\s*describe\b/m;

// What is installed already needs no network. Bundler asks the registry even then, unless it is told not to.
const INSTALL_BUNDLE = 'bundle install --local >/dev/null 2>&1 || bundle install';
const INSTALL_GEMS =
  'Gem::Specification.load(ARGV[0]).dependencies.each { |d| d.matching_specs.any? or Gem.install(d.name, d.requirement) }';

/** The name of the Rakefile's one test task. Of several, only `test` is likely to run them all. */
function testTaskIn(rakefile: string): string | undefined {
  const tasks = [
    ...rakefile.matchAll(
      /^([ \t]*)(?:Rake|Minitest)::TestTask\.(?:new|create)\b[( ]*(?:[:"']?(?!do\b)(\w+(?::\w+)*))?/gm,
    ),
  ];
  // Within a namespace, a task's full name is another.
  const hasNamespace = /^namespace\b/m.test(rakefile);
  const names = tasks.filter(([, indent]) => !indent || !hasNamespace).map(([, , name = 'test']) => name);
  if (tasks.length === 1 && names[0]) return names[0];
  const isGathered = tasks.length > 0 && /^task[ (]+[:"']?test(?!\w|:\w)/m.test(rakefile);
  return isGathered || names.includes('test') ? 'test' : undefined;
}

/** Loads every test file into one process, as rake would. */
function loadAll(tests: string[]): string {
  const folders = TEST_FOLDERS.filter((name) => tests.some((path) => path.startsWith(`${name}/`)));
  const globs = folders.length > 0 ? folders.map((name) => `${name}/**/${TEST_GLOB}`) : [TEST_GLOB];
  const code = `Dir[${globs.map((glob) => `"${glob}"`).join(', ')}].grep_v(${NO_TEST}).sort.each { |f| require "./#{f}" }`;
  return ['ruby', ...['lib', ...folders].map((name) => `-I${name}`), '-e', shellWord(code), '--'].join(' ');
}

interface Package {
  paths: string[];
  read(path: string): string;
  /** All that names its gems. */
  declared: string;
  isBundled: boolean;
}

function testCommand({ paths, read, declared, isBundled }: Package): TestCommand | undefined {
  const inFormat = (run: string): TestCommand => ({
    run: isBundled ? `bundle exec ${run}` : run,
    format: 'ruby',
  });
  const tests = paths.filter(
    (path) =>
      TEST_NAME.test(path) &&
      !NO_TEST.test(path) &&
      [path, ...TEST_FOLDERS].includes(path.split('/')[0] ?? ''),
  );
  const [first] = tests;
  const specs = tests.filter((path) => /^spec\/.*_spec\.rb$/.test(path));
  // Minitest has specs too.
  const specSetup = [read('spec/spec_helper.rb'), ...specs.slice(0, 1).map(read)].join('\n');
  const isRspec =
    paths.includes('.rspec') || /rspec/i.test(specSetup) || !/minitest/i.test(specSetup + declared);
  if (specs.length > 0 && isRspec) return inFormat('rspec');
  if (first && paths.includes('bin/rails') && paths.includes('config/application.rb'))
    return inFormat('ruby bin/rails test');
  const task = testTaskIn(read('Rakefile'));
  // Bundler runs only what is in the bundle. With no bundle, a gem that the Rakefile loads may well be missing.
  const loadsGems = /^require\W+(?!rake|minitest|rubygems|bundler\/gem_tasks)\w/m.test(read('Rakefile'));
  if (task && (isBundled ? /["' ]rake["' ]/.test(declared) : !loadsGems || !first))
    return inFormat(`rake ${task}`);
  if (!first) return undefined;
  if (tests.some((path) => FRAMEWORK.test(read(path)))) return inFormat(loadAll(tests));
  return { ...inFormat(loadAll(tests)), format: 'exit-code' };
}

/** RSpec leaves out the tests in `test/`. */
function besideRspec(found: Package, main: TestCommand | undefined): Pick<Project, 'moreTests'> {
  const paths = found.paths.filter((path) => !/^(spec\/|\.rspec$)/.test(path));
  const isTest = (path: string): boolean => TEST_NAME.test(path) && /^tests?\//.test(path);
  const other = main?.run.endsWith('rspec') && paths.some(isTest) && testCommand({ ...found, paths });
  return other && other.format === 'ruby' ? { moreTests: [other] } : {};
}

const LOCAL_GEM = /^[^#\n]*\bpath(?::| *=>)? *["']([^"']+)/gm;

export const rubyProject: ProjectKind = {
  rank: 55,
  runsLooseScripts: true,
  manifests: GEMFILES,
  uses: (files, folder) =>
    GEMFILES.flatMap((name) => foldersAt(folder, capturesIn(readIn(files, folder, name), LOCAL_GEM))),
  describe(files: TreeFiles, folder: string) {
    const paths = [...files.paths]
      .filter((path) => upFrom(path).includes(folder))
      .map((path) => posix.relative(folder, path));
    const read = (path: string): string => readIn(files, folder, path);
    const gemspecs = paths.filter((path) => /^[^/]+\.gemspec$/.test(path));
    // Bundler looks upwards for its file.
    const root = upFrom(folder).find((each) => hasIn(files, each, ...GEMFILES));
    const bundle = root
      ? [...GEMFILES, 'Gemfile.lock', 'gems.locked'].map((name) => readIn(files, root, name))
      : [];
    const declared = [...bundle, ...gemspecs.map(read)].join('\n');
    const [gemspec] = gemspecs;
    const found = { paths, read, declared, isBundled: root !== undefined };
    const test = testCommand(found);
    return {
      tool: root ? 'Bundler' : 'Ruby',
      setup: root
        ? INSTALL_BUNDLE
        : gemspec && `ruby -e ${shellWord(INSTALL_GEMS)} ${shellWord(`./${gemspec}`)}`,
      build: /ExtensionTask/.test(read('Rakefile')) ? `${root ? 'bundle exec ' : ''}rake compile` : undefined,
      test,
      ...besideRspec(found, test),
      whyNoTests: 'it has no test task in a Rakefile, and no tests in test/ or spec/',
      env: {},
    };
  },
};
