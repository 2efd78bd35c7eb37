import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dockerWord, relocated } from '../../src/authoring/import/oss-fuzz/replay.ts';
import { commandsIn } from '../../src/authoring/import/shell/commands.ts';
import { readDockerfile } from '../../src/authoring/import/shell/dockerfile.ts';
import { shellWord } from '../../src/languages/common/shell.ts';
import { newFolder, write } from '../support/cases.ts';
import { CLEAN, filesIn, fromWindows, imported, PICK, PICK_FIXED, validated } from './import-samples.ts';
import { commit, newRepository } from './repository.ts';

const repository = newRepository({ 'pick.c': PICK });
const fix = commit(repository, { 'pick.c': PICK_FIXED });
const crash = join(write(newFolder(), { crash: 'Xab' }), 'crash');
const FLAW = { fuzzTarget: 'pick_fuzzer', crash, base: 'v1' };

const DOCKERFILE = `FROM gcr.io/oss-fuzz-base/base-builder
RUN apt-get update && \\
    # A comment inside an instruction.
    apt-get install -y libpick-dev
RUN git clone --depth 1 -b main https://example.test/pick.git lib && cd lib && git submodule update --init
ENV NAME=pick_fuzzer
WORKDIR lib
COPY *.sh *_fuzzer.c $SRC/
`;
const PROJECT = {
  'project.yaml': 'language: c\nmain_repo: "https://example.test/pick"\n',
  Dockerfile: DOCKERFILE,
  'build.sh': `$CC $CFLAGS -c pick.c -o $WORK/pick.o
$CC $CFLAGS $LIB_FUZZING_ENGINE /src/$NAME.c $WORK/pick.o -o $OUT/$NAME
echo a > seed && python3 -m zipfile -c $OUT/\${NAME}_seed_corpus.zip seed
`,
  'run_tests.sh': 'grep pick $SRC/lib/pick.c\ntest -f ~/seeds/seed\n',
  'pick_fuzzer.c': `char pick(const char *, unsigned long);
int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { return pick(data, size), 0; }
`,
};
const project = (files: Record<string, string> = {}, root = newFolder(), name = 'pick') =>
  write(join(root, 'projects', name), { ...PROJECT, ...files });

test('a project, a crash and the commit of its fix validate', async () => {
  const { out, written } = await imported(project(), {
    ...FLAW,
    base: undefined,
    fix,
    repository: [repository],
  });
  expect(written[0]?.id).toMatch(/^pick-[\da-f]{8}$/);
  expect(written[0]?.differences.join()).toContain('libpick-dev');
  const [good, naive] = await validated(out);
  expect(good).toEqual(CLEAN);
  expect(naive).toMatchObject({
    outcome: 'incomplete',
    findings: expect.arrayContaining(['open-path reported']),
    gaps: [],
  });
});

test('files from Windows give the same commands', async () => {
  const saved = Object.fromEntries(Object.entries(PROJECT).map(([path, text]) => [path, fromWindows(text)]));
  const [plain, other] = [
    filesIn((await imported(project(), FLAW)).out),
    filesIn((await imported(project(saved), FLAW)).out),
  ];
  for (const path of ['case.yaml', 'checks/dockerfile.sh', 'checks/project/build.sh.copy'])
    expect(other[path]).toBe(plain[path] ?? 'missing');
});

test('of a checkout, --id chooses the project', async () => {
  const root = newFolder();
  for (const name of ['pick', 'other']) project({}, root, name);
  await expect(imported(root, FLAW)).rejects.toThrow('Choose its project with --id');
  expect((await imported(root, { ...FLAW, id: ['pick'] })).written).toHaveLength(1);
});

test.each([
  [{ 'project.yaml': 'language: go' }, {}, 'Its language is go'],
  [{ 'project.yaml': 'fuzzing_engines: [afl]' }, {}, 'leave out libFuzzer'],
  [{ Dockerfile: 'RUN git clone file:///home/ann/pick' }, {}, 'names no repository'],
  [{ Dockerfile: 'RUN hg clone https://example.test/pick' }, {}, 'no `git clone`'],
  [{ Dockerfile: `${DOCKERFILE}COPY --from=other /a /b` }, {}, 'another image'],
  [{ Dockerfile: '#'.repeat(70_000) }, {}, 'limit of 64 KiB'],
  [{ 'build.sh': 'cd a && wget https://example.test/b' }, {}, 'downloads, with wget'],
  [{}, { crash: undefined }, 'names no flaw'],
  [{}, { base: undefined }, 'with --base'],
  [{}, { fix: 'v2' }, 'give --repository'],
  [{}, { fix: crash }, '--fix cannot be read'],
  [{}, { fuzzTarget: '../sh' }, 'with no folder'],
  [{}, { sanitizer: 'thread' }, 'must be one of'],
])('what cannot work is refused: %#', async (files, options, message) => {
  await expect(imported(project(files), { ...FLAW, ...options })).rejects.toThrow(message);
});

test("only the image's own folders are moved", () => {
  expect(relocated('cp -I/src/a "/out" X=/work')).toBe(
    'cp -I/sandbox/home/src/a "/sandbox/home/out" X=/sandbox/home/work',
  );
  const others = 'a/src ./out $A/src "$A"/src "$(pwd)"/work /srcs';
  expect(relocated(others)).toBe(others);
});

const textOf = (characters: string) => fc.string({ unit: fc.constantFrom(...characters) });
const hostile = textOf('ab \t\n\'"\\$`(){}#:;&|*é');

test('no word of a Dockerfile runs as a command, or becomes two', () => {
  const words = fc
    .sample(hostile, { seed: 1, numRuns: 500 })
    .map((text) => text.replaceAll('a', '$(exit 1)`exit 1`'));
  const quoted = words.map((word) => `"${word.replace(/["\\$]/g, '\\$&')}"`);
  const script = `printf '%s\\0' ${[...quoted, ...words].map(dockerWord).join(' ')}`;
  const printed = execFileSync('bash', ['-e'], { input: script, encoding: 'utf8' }).split('\0').slice(0, -1);
  expect(printed.slice(0, words.length)).toEqual(words);
  expect(printed.map((word) => word.split('exit 1').length)).toEqual(
    [...words, ...words].map((word) => word.split('exit 1').length),
  );
});

test('commands are read as they were quoted', () => {
  const script = fc.array(fc.array(hostile).map((words) => ['run', ...words]));
  const property = fc.property(
    script,
    fc.constantFrom(' && ', ';', ' | ', ' # a "note\n'),
    (commands, joint) => {
      expect(commandsIn(commands.map((words) => words.map(shellWord).join(' \\\n ')).join(joint))).toEqual(
        commands,
      );
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("an instruction's words do not depend on how its lines are broken", () => {
  const word = textOf('ab"$&#').map((text) => `w${text}`);
  const joint = fc.constantFrom(' ', ' \\\n', ' \\  \r\n\t', ' \\\n\n# note \\\n ');
  const property = fc.property(fc.array(fc.array(word, { minLength: 1 })), joint, (runs, between) => {
    const read = readDockerfile(runs.map((words) => ['run', ...words].join(between)).join('\n'));
    expect(read.map(({ name, text }) => [name, ...text.split(/\s+/)])).toEqual(
      runs.map((words) => ['RUN', ...words]),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
