import { readFile } from 'node:fs/promises';
import { compact } from 'es-toolkit/array';
import { MAX_NAME } from '../../../languages/common/reports/limits.ts';
import { shellWord } from '../../../languages/common/shell.ts';
import { parseAs } from '../../../store/json-file.ts';
import { type DraftFile, oneLine } from '../../draft.ts';
import { REPORT_FILE } from '../../identity.ts';
import { provenBy } from '../../known-patches.ts';
import type { FileFormat, Imported, ImportOptions } from '../format.ts';
import { cloneWith, sourceOf } from '../source.ts';
import { laying, protecting, TEST_PATCH_FILE, type Touched, touchedBy } from '../test-patch.ts';
import { environmentOf, IN_VENV } from './environment.ts';
import { type Instance, instanceSchema } from './instance.ts';
import { type InstanceTestCommand, testCommand } from './test-command.ts';

const RUNNER_FILE = 'hidden/listed_tests.py';
const LONGEST_TITLE = 120;

const urlOf = (repo: string): string =>
  /^\w[\w.-]*\/[\w.-]+$/.test(repo) ? `https://github.com/${repo}` : repo;

/** `git apply` refuses a diff whose last line has no end. */
const asDiff = (text: string): Buffer => Buffer.from(text.endsWith('\n') ? text : `${text}\n`);

/** The test patch's own files of tests. Where the list names files, any other may be a fixture. */
function toPlantIn(names: string[], written: string[]): string[] {
  const named = new Set(names.flatMap((name) => /^(.+?\.py)::/.exec(name)?.[1] ?? []));
  if (named.size > 0) return written.filter((path) => named.has(path));
  // In other languages, only a file that has a test gets one more.
  return written.filter((path) =>
    path.endsWith('.py') ? /(^|\/)test[^/]*$/.test(path) : !/(^|\/)_*(fixtures?|testdata)_*\//.test(path),
  );
}

type TestList = { name: string; kind: string; names: string[] };

const testListsOf = ({ FAIL_TO_PASS: failing, PASS_TO_PASS: passing }: Instance): TestList[] =>
  [
    { name: 'reported', kind: 'reproducer', names: failing.slice(0, 1) },
    { name: 'fail-to-pass', kind: 'maintainer', names: failing },
    { name: 'pass-to-pass', kind: 'behavior', names: passing },
  ].filter(({ names }) => names.length > 0);

const listFile = ({ name, names }: TestList) =>
  [`hidden/${name}.json`, { content: `${JSON.stringify(names, null, 2)}\n` }] as const;

function checkOf(
  { name, kind, names }: TestList,
  tests: Touched,
  command: InstanceTestCommand,
  isPython: boolean,
): object {
  const isShown = kind === 'reproducer';
  const inner = `${isPython ? `${IN_VENV}; ` : ''}${command(names, isShown)}`;
  const kept =
    kind === 'behavior' ? ['', '--kept', ...toPlantIn(names, tests.written).map(shellWord)].join(' ') : '';
  return {
    name,
    kind,
    hidden: true,
    // Isolated, so that no module of the tree stands in for one of Python's own.
    run: `${laying(tests)}\npython3 -I "$CASE_DIR/${RUNNER_FILE}" "$CASE_DIR/hidden/${name}.json" ${shellWord(inner)}${kept}`,
    format: 'tap',
    shows: isShown ? { test: oneLine(names.join()).slice(0, MAX_NAME) } : undefined,
  };
}

const differencesOf = ({ PASS_TO_PASS: passing, patch }: Instance): (string | false)[] => [
  'Only the listed tests count. As in SWE-bench, their results are read from what the runner prints, and one that does not run has failed.',
  'Every check is hidden, the reproducer too, and `hints_text` is left out. Tests have no network, and the tree has no .git.',
  passing.length === 0 &&
    'PASS_TO_PASS is empty, so nothing shows that behavior is kept. Add a `test` to the case.',
  !patch && 'There is no `patch`, so the case has no `reference`, and cannot be validated.',
];

async function read(data: unknown, place: string, options: ImportOptions): Promise<Imported> {
  const instance = parseAs(instanceSchema, data, place, 'a valid instance');
  const { problem_statement: statement } = instance;
  const [testPatch, fix] = [asDiff(instance.test_patch), instance.patch && asDiff(instance.patch)];
  const tests = touchedBy(testPatch, '`test_patch`');
  const fixed = fix ? touchedBy(fix, '`patch`') : undefined;
  const clone = await cloneWith(options.repository, instance.base_commit);
  const source = sourceOf(clone, urlOf(instance.repo), instance.base_commit);
  const paths = [...tests.written, ...(fixed?.written ?? [])];
  const { project, tree, ...environment } = await environmentOf(instance, clone, paths, options.setup);
  const command = testCommand({ instance, project, tree, written: tests.written, given: options.test });

  const lists = testListsOf(instance);
  const checks = lists.map((list) => checkOf(list, tests, command, project?.language === 'python'));
  const proof = fix ? provenBy(fix) : undefined;
  return {
    id: instance.instance_id,
    differences: compact([...environment.differences, ...differencesOf(instance)]),
    fields: {
      title: oneLine(statement?.trim().split('\n')[0] ?? '').slice(0, LONGEST_TITLE) || undefined,
      language: project?.language,
      report: statement && REPORT_FILE,
      source,
      env: environment.env,
      setup: environment.setup,
      build: project?.build,
      protect: protecting(tests, fixed),
      checks,
      ...proof?.fields,
      limits: { timeout: '30m' },
    },
    comments: { 'checks.0': 'The first test of FAIL_TO_PASS.' },
    files: new Map<string, DraftFile>([
      [TEST_PATCH_FILE, { content: testPatch }],
      [RUNNER_FILE, { content: await readFile(new URL('listed_tests.py', import.meta.url)) }],
      ...lists.map(listFile),
      ...(statement ? [[REPORT_FILE, { content: statement }] as const] : []),
      ...environment.files,
      ...(proof?.files ?? []),
    ]),
  };
}

export const sweBench: FileFormat = {
  name: 'a SWE-bench instance',
  flags: ['repository', 'setup', 'test'],
  // A prediction has an `instance_id` too.
  recognizes: (data) => ['base_commit', 'test_patch', 'FAIL_TO_PASS'].some((key) => key in Object(data)),
  read,
};
