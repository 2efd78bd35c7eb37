import { expect, test } from 'vitest';
import { parseCase } from '../../src/search/load-case.ts';
import { FULL, LEAST, meaning, withCheck, withSource } from './samples.ts';

test('fills in the defaults', () => {
  expect(parseCase(LEAST, '/cases/demo/case.yaml')).toStrictEqual({
    file: '/cases/demo/case.yaml',
    folder: '/cases/demo',
    text: LEAST,
    id: 'demo',
    source: { kind: 'folder', path: '/cases/demo/app' },
    workdir: '.',
    env: {},
    services: [],
    protect: [],
    mayChange: [],
    checks: [],
    probes: [],
    fuzz: [],
    faults: [],
    compare: [],
    heldOut: false,
    known: [],
    limits: {
      timeoutMs: 600_000,
      memoryBytes: 2 ** 32,
      processes: 1024,
      diskBytes: 2 ** 32,
      outputBytes: 2 ** 24,
    },
  });
});

test('reads every key', () => {
  const junit = { format: 'junit', report: 'reports/*.xml' };
  const usual = { hidden: false, safeExits: [0] };
  expect(meaning(FULL)).toStrictEqual({
    file: '/cases/demo/case.yaml',
    folder: '/cases/demo',
    id: 'notes-api',
    heldOut: false,
    title: 'Any user can read any note',
    weakness: 'CWE-639',
    report: '/cases/demo/advisory.md',
    source: { kind: 'folder', path: '/cases/demo/app' },
    workdir: 'packages/api',
    env: { NODE_ENV: 'test', API_LEVEL: '1.10' },
    services: [
      { name: 'db', run: './start-db', ready: './ping-db', timeoutMs: 60_000 },
      { name: 'cache', run: './start-cache', ready: './ping-cache', timeoutMs: 5000 },
    ],
    setup: 'npm ci',
    build: 'npm run generate\n\nnpm run build\n',
    protect: ['fixtures/**'],
    mayChange: ['lists every note'],
    checks: [
      {
        name: 'test',
        kind: 'suite',
        run: 'npm test',
        reached: 'DONE',
        timeoutMs: 90_000,
        ...junit,
        ...usual,
      },
      {
        name: 'reported',
        kind: 'reproducer',
        run: 'node "$CASE_DIR/checks/read.cjs"',
        shows: { kind: 'output', text: 'LEAKED' },
        reached: 'ASKED',
        safeExits: [0, 3],
        hidden: false,
        timeoutMs: 20_000,
      },
      {
        name: 'export',
        kind: 'path',
        run: 'npm test',
        shows: { kind: 'test', name: 'refuses a stranger' },
        ...junit,
        ...usual,
      },
      {
        name: 'owner',
        kind: 'maintainer',
        run: 'node "$CASE_DIR/hidden/owner.cjs"',
        format: 'exit-code',
        hidden: true,
        safeExits: [0],
      },
    ],
    probes: [
      {
        name: 'probe',
        call: 'checks/probe.cjs',
        detector: 'slow-input',
        options: { cpuMs: 100 },
        attacks: ['1', 1, null, { deep: [true] }],
        benign: { file: 'checks/benign.json' },
        matrix: { user: ['ann', 'bob'], page: [1, 2] },
        reset: './reset-db',
      },
      { name: 'probe-2', run: './probe', judge: 'checks/judge.cjs', options: {}, attacks: [], benign: [] },
    ],
    fuzz: [
      {
        name: 'fuzz',
        engine: 'libfuzzer',
        build: 'make fuzz',
        target: './fuzz',
        seeds: ['inputs/one'],
        seconds: 5,
      },
    ],
    faults: [{ name: 'faults', run: './import', inject: 'allocation' }],
    compare: [{ name: 'compare', run: './import "$INPUT"', benign: ['inputs/one'] }],
    reference: 'pkg:npm/%40acme/notes@1.0.1',
    known: [
      { patch: '/cases/demo/patches/naive.diff', expect: ['incomplete'] },
      { patch: 'pkg:npm/notes@1.0.2', expect: ['clean', 'inconclusive'] },
    ],
    limits: {
      timeoutMs: 7_200_000,
      memoryBytes: 2 ** 29,
      processes: 64,
      diskBytes: 500e6,
      outputBytes: 2 ** 20,
    },
  });
});

test.each([
  ['pkg:npm/%40a/b@1', { kind: 'package', url: 'pkg:npm/%40a/b@1' }],
  ['pkg:npm/JSONStream@1.0.0', { kind: 'package', url: 'pkg:npm/JSONStream@1.0.0' }],
  ['pkg:pypi/flask@2.0', { kind: 'package', url: 'pkg:pypi/flask@2.0' }],
  ['{ git: ../repo, rev: 0123e45 }', { kind: 'git', repository: '/cases/repo', rev: '0123e45' }],
  [
    '{ git: git@example.com:a/b, rev: 1234567 }',
    { kind: 'git', repository: 'git@example.com:a/b', rev: '1234567' },
  ],
  [
    '{ git: https://example.com/b, rev: 1.10 }',
    { kind: 'git', repository: 'https://example.com/b', rev: '1.10' },
  ],
])('source: %s', (source, expected) => expect(meaning(withSource(source)).source).toEqual(expected));

test.each([
  ['shows: 42', { shows: { kind: 'output', text: '42' }, safeExits: [0] }],
  ['shows: { signal: segv }', { shows: { kind: 'signal', name: 'SIGSEGV' } }],
  ['shows: { signal: sigabrt }', { shows: { kind: 'signal', name: 'SIGABRT' } }],
  ['shows: { exit: 0 }, safeExits: 1', { shows: { kind: 'exit', status: 0 }, safeExits: [1] }],
  ['shows: { timeout: true }', { shows: { kind: 'timeout' } }],
  ['shows: { test: t }, format: TAP', { shows: { kind: 'test', name: 't' }, format: 'tap' }],
  [
    'shows: { sanitizer: leak }',
    { shows: { kind: 'sanitizer', type: 'leak' }, safeExits: [...Array(126).keys()] },
  ],
])('a check with %s', (fields, expected) =>
  expect(meaning(withCheck(fields)).checks[0]).toMatchObject(expected),
);

test("a check with its own format does not take the suite's report", () => {
  const text = `${withCheck('shows: { test: t }, format: tap')}test: { run: t, format: junit, report: a.xml }`;
  expect(meaning(text).checks[1]).not.toHaveProperty('report');
});

test.each([
  ['setup: true', 'setup: "true"'],
  ['checks:\nenv:\ntitle: null', ''],
  ['test: make check', 'test: { run: make check, format: Exit-Code }'],
  ['protect: a/**', 'protect: [a/**]'],
  ['env: { A: 010, B: TRUE, C: "" }', 'env: { A: "010", B: "TRUE", C: "" }'],
  ['workdir: a/../b//', 'workdir: b'],
  ['workdir: ./', ''],
  ['---', ''],
  [
    'checks: [&a { name: a, kind: Behavior, run: x, hidden: yes }, { name: b, <<: *a }]',
    'checks: [{ name: a, kind: behavior, run: x, hidden: true }, { name: b, kind: behavior, run: x, hidden: true }]',
  ],
])('%j means %j', (one, other) => expect(meaning(LEAST + one)).toStrictEqual(meaning(LEAST + other)));

test("`__proto__` in a probe's input stays data", () => {
  const [probe] = meaning(`${LEAST}probes: [{ run: p, attacks: [{ __proto__: { polluted: 1 } }] }]`).probes;
  expect(JSON.stringify(probe?.attacks)).toBe('[{"__proto__":{"polluted":1}}]');
  expect({}).not.toHaveProperty('polluted');
});
