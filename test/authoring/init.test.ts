import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAdvisory } from '../../src/authoring/init/advisory.ts';
import { initCase } from '../../src/authoring/init/init.ts';
import { parseCwe } from '../../src/authoring/init/weaknesses.ts';
import { InputError, verify } from '../../src/index.ts';
import { loadCase } from '../../src/search/load-case.ts';
import { type Files, newFolder, write } from '../support/cases.ts';
import { patchassay } from '../support/cli.ts';
import { git, newRepository } from './repository.ts';

const PROJECTS = {
  commonjs: { 'package.json': '{}', 'index.js': '' },
  module: { 'package.json': '{ "type": "module" }', 'index.js': '' },
  typescript: { 'package.json': '{}', 'src/index.ts': '' },
  python: { 'notes.py': '' },
  c: { Makefile: 'all:\n\ttrue\ntest:\n\ttrue\n', 'a.c': '' },
  go: { 'go.mod': 'module a.example/a\n\ngo 1.16\n', 'a.go': 'package a\n' },
  rust: { 'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\n', 'src/lib.rs': '' },
  java: { 'pom.xml': '<project/>', 'src/main/java/A.java': '' },
} satisfies Record<string, Files>;

type Name = keyof typeof PROJECTS;

async function start(name: Name, options: object = {}) {
  const repository = newRepository(PROJECTS[name]);
  const { folder } = await initCase({ repository, out: join(repository, 'security'), ...options });
  return { repository, folder, subject: await loadCase(folder) };
}

const IDLE = { name: 'idle', diff: '--- /dev/null\n+++ b/idle.txt\n@@ -0,0 +1 @@\n+idle\n' };

test.each<[Name, string | undefined, string[]]>([
  ['commonjs', '1321', ['reproducer.cjs', 'probe.cjs']],
  ['module', undefined, ['reproducer.mjs', 'probe.mjs']],
  ['typescript', '79', ['reproducer.mjs', 'probe.mts']],
  ['python', '248', ['reproducer.py', 'probe.py']],
  ['c', '787', ['reproducer.sh', 'probe.c']],
])('unfilled stubs in %s are inconclusive, and say what to fill in', async (name, cwe, stubs) => {
  const { folder } = await start(name, { cwe });
  // The project's own commands are not under test here, and would need a registry.
  write(folder, { 'case.yaml': (text) => text.replace(/^(setup: .*|test:\n( {2}.*\n)+)/gm, '') });
  const [verdict] = await verify({ case: folder, patches: [IDLE] });
  expect(verdict).toMatchObject({ outcome: 'inconclusive', findings: [] });
  for (const stub of stubs) expect(JSON.stringify(verdict?.gaps)).toContain(`Fill in checks/${stub}`);
});

test("the project's tools may import the Python stubs", async () => {
  const { folder } = await start('python');
  const args = ['-B', '-c', 'import judge, probe, reproducer'];
  expect(spawnSync('python3', args, { cwd: join(folder, 'checks') }).status).toBe(0);
});

const INPUTS = ['', 'plain', 'q"\\/\b\f\n\r\t\x01\x7f', 'é€\u2028😀', 'x'.repeat(100_000)];

test.each<[Name, string, RegExp, string]>([
  ['c', 'probe.c', /refuse\("Fill.*/, 'answer(input);'],
  ['go', 'probe.go', /return nil, errors.*/, '_ = errors.New\nreturn input, nil'],
  ['rust', 'probe.rs', /Err\("Fill.*/, 'Ok(_input.to_string())'],
  ['java', 'Probe.java', /throw new Unsupported.*/, 'System.out.println("noise"); return input;'],
])('the stub in %s compiles, and speaks JSON lines', async (name, file, unfilled, echo) => {
  const { repository, folder, subject } = await start(name, { cwe: '22' });
  const answers = (inputs: unknown[]): unknown[] => {
    const script = `{ ${subject.build?.split('\n').at(-1)}; } >&2 && ${subject.probes[0]?.run}`;
    const input = inputs.map((each) => `${JSON.stringify(each)}\n`).join('');
    const env = { ...process.env, ...subject.env, CASE_DIR: folder };
    const printed = execFileSync('sh', ['-c', script], { cwd: repository, env, input, stdio: 'pipe' });
    return `${printed}`
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
  };
  // One build serves for both: the input `?` still reaches the line that was written.
  const guard = {
    c: '!strcmp(input, "?")',
    go: 'input == "?"',
    rust: '_input == "?"',
    java: 'input.equals("?")',
  };
  write(folder, {
    [`checks/${file}`]: (text) =>
      text.replace(
        unfilled,
        (line) => `if (${guard[name as keyof typeof guard]}) { ${line} } else { ${echo} }`,
      ),
  });
  const inputs = [...INPUTS, ...fc.sample(fc.string({ unit: 'grapheme' }), { seed: 1, numRuns: 100 })].filter(
    (input) => input !== '?' && !input.includes('\0'),
  );
  expect(answers(['?', { a: ['b'] }, ...inputs])).toEqual([
    { error: expect.stringContaining(`Fill in checks/${file}`) },
    { error: expect.any(String) },
    ...inputs,
  ]);
});

test.each<[Name, string, object]>([
  ['commonjs', 'cwe-022', { detector: 'path-escape' }],
  ['python', 'CWE 89', { detector: 'sql-injection', call: 'checks/probe.py' }],
  ['python', '863', { judge: 'checks/judge.py' }],
  ['go', '94', { judge: 'checks/judge.cjs' }],
  ['rust', '125', { detector: 'crash' }],
])('in %s, %s gets its detector or a judge', async (name, cwe, probe) => {
  expect((await start(name, { cwe })).subject.probes).toMatchObject([probe]);
});

test.each([
  ['22', 'echo "root:x"', 'root', 'VULNERABLE\nCHECKED\n'],
  ['22', 'echo "refused"', 'root', 'CHECKED\n'],
  ['22', 'echo "refused"', '', ''],
  ['248', 'exit 2', '', 'VULNERABLE\n'],
  ['248', 'exit 127', '', ''],
])('for CWE %s, the shell reproducer judges a probe that does `%s`', async (cwe, probe, effect, printed) => {
  const { folder } = await start('go', { cwe });
  const script = readFileSync(join(folder, 'checks/reproducer.sh'), 'utf8')
    .replace(/^echo 'Fill in.*/m, '')
    .replace('./patchassay-probe', `(${probe})`)
    .replace("effect=''", `effect='${effect}'`);
  expect(spawnSync('sh', ['-c', script], { encoding: 'utf8' }).stdout).toBe(printed);
});

test('in C, a flaw gets the sanitizer that sees it', async () => {
  const { subject: overflow } = await start('c', { cwe: '190' });
  expect(overflow.checks[1]).toMatchObject({ shows: { kind: 'sanitizer', type: 'integer-overflow' } });
  expect(overflow.build?.match(/-fsanitize=address,undefined/g)).toHaveLength(3);
  expect((await start('c', { cwe: '401' })).subject.env.ASAN_OPTIONS).toBeUndefined();
});

const OSV = {
  id: 'TEST-2026/../1',
  modified: '2026-01-01T00:00:00Z',
  summary: 'Escape: "#1"\r\nsetup: touch marker\x1b[2J',
  details: 'A name can climb.\r\n\r\nMore.',
  aliases: null,
  references: [{ type: 'FIX', url: 'https://code.example/commit/abcdef0' }],
  affected: [{ ranges: [{ type: 'GIT', events: [{ introduced: '0' }, { fixed: 'abcdef0' }] }] }],
  database_specific: { cwe_ids: ['CWE-20', 'CWE-400', 'CWE-22'] },
};

test('an advisory gives the id, title, report and detector, and its text stays text', async () => {
  const cwd = newRepository({ 'app/package.json': '{}', 'app/index.js': '' });
  const file = join(write(newFolder(), { 'osv.json': `\uFEFF${JSON.stringify(OSV)}` }), 'osv.json');
  const args = ['init', '--advisory', file, '--workdir', 'app'];
  const { status, stdout } = await patchassay(args, { cwd });
  expect(status).toBe(0);
  expect(stdout).toContain('patchassay verify security-cases/TEST-2026-..-1 --base');
  expect(stdout).toContain('abcdef0');
  const subject = await loadCase(join(cwd, 'security-cases/TEST-2026-..-1'));
  expect(subject).toMatchObject({
    title: 'Escape: "#1" setup: touch marker [2J',
    weakness: 'CWE-22',
    workdir: 'app',
    source: { repository: cwd, rev: git(cwd, 'rev-parse', 'HEAD') },
    probes: [{ detector: 'path-escape' }],
  });
  expect(subject.setup).toBeUndefined();
  expect(readFileSync(subject.report ?? '', 'utf8')).toMatch(/\n\nA name can climb.\n\nMore.\n$/);
  expect(await patchassay(args, { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('nothing is overwritten'),
  });
});

test.each([
  [{ cwe: 'CWE-22, CWE-23' }, 'must be one weakness'],
  [{ base: 'nowhere' }, 'no revision'],
  [{ workdir: '../elsewhere' }, 'no folder'],
  [{ advisory: 'missing.json' }, 'does not exist'],
  [{ out: ' ' }, 'needs the name'],
])('bad input is refused, and nothing is written: %j', async (options, message) => {
  const repository = newRepository(PROJECTS.commonjs);
  await expect(initCase({ repository, out: join(repository, 'new'), ...options })).rejects.toThrow(message);
  expect(readdirSync(repository)).not.toContain('new');
});

test('any advisory or CWE is read, or else refused as bad input', () => {
  const property = fc.property(fc.constantFrom(...Object.keys(OSV)), fc.jsonValue(), (key, value) => {
    for (const read of [
      () => parseAdvisory({ ...OSV, [key]: value }, 'osv.json'),
      () => parseCwe(`${JSON.stringify(value)}`),
    ]) {
      try {
        read();
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
