import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { caseText } from '../../src/authoring/draft.ts';
import { importCases, type Written } from '../../src/authoring/import/import-cases.ts';
import { planWord } from '../../src/authoring/import/trail-of-bits/commands.ts';
import { planSchema } from '../../src/authoring/import/trail-of-bits/plan.ts';
import { InputError, verify } from '../../src/index.ts';
import { loadCase, parseCase } from '../../src/search/load-case.ts';
import { gist, newFolder, write } from '../support/cases.ts';
import { patchassay } from '../support/cli.ts';
import { commit, git, newRepository } from './repository.ts';

const HOUSE = { front: 'open\n', back: 'open\n', safe: 'shut\n', 'hall/lamp': 'on\n', bell: 'ding\n' };
const repository = newRepository(HOUSE);
const base = git(repository, 'rev-parse', 'HEAD');
const head = commit(repository, { front: 'shut\n', back: 'shut\n' });

const check = (id: string, kind: string, argv: string[], more: object = {}) => ({
  id,
  kind,
  rationale: `It's here.\nrun: not a key`,
  covers: ['the house'],
  argv,
  ...more,
});
const isShut = (door: string) => ['sh', '{plan_dir}/is shut.sh', `{checkout}/${door}`];
const EXPLOIT = check('exploit', 'exploit', isShut('front'));
const CHECKS = [
  check('bell', 'behavior', ['sh', '{plan_dir}/ring.sh'], { compare_stream: 'stderr' }),
  EXPLOIT,
  check('safe', 'security', ['grep', '-x', 'shut', 'safe'], { timeout_seconds: 7 }),
  check('test', 'suite', ['sh', '{plan_dir}/lamp.sh'], {
    cwd: 'hall',
    env: { ODD: `'$(exit 1) "{scratch}`, TZ: 'EST' },
  }),
  check('variant', 'variant', isShut('back')),
];

function planFile(fields: object = {}): string {
  const plan = {
    schema_version: '1.0',
    case_id: 'house',
    evidence_level: 'runtime',
    finding: { id: 'HOUSE-1', summary: 'The doors: open' },
    repository,
    base_ref: 'main~1',
    expected_base_commit: base,
    patched_ref: 'main',
    expected_patched_commit: head,
    expected_patch_sha256: '0'.repeat(64),
    changed_files: ['back', 'front'],
    submodules: [],
    checks: CHECKS,
    ...fields,
  };
  const folder = write(newFolder(), {
    'plan.json': `\uFEFF${JSON.stringify(plan, null, 2).replaceAll('\n', '\r\n')}`,
    'is shut.sh': 'state=$(cat "$1") || exit 1\necho PPV_REACHED\n[ "$state" = shut ]\n',
    'ring.sh': 'date +%N\ncat bell >&2 # input.diff\n',
    'lamp.sh': `grep -x on lamp && [ "$ODD" = "'\\$(exit 1) \\"$PPV_SCRATCH" ] && [ $TZ = UTC ] && touch "$PPV_PLAN_DIR/x"`,
    'rival.patch': 'A note.\n',
    'others/second': '--- a/front\n+++ b/front\n',
    'input.diff': '',
    'results/result.json': '{}',
    'results/artifact-manifest.json': '{}',
  });
  return join(folder, 'plan.json');
}

const importCase = async (file: string, out: string) =>
  (await importCases(file, { out })).written[0] as Written;
const importPlan = (file: string) => importCase(file, join(newFolder(), 'case'));

function patchOf(name: string, changes: Record<string, string | null>) {
  const copy = newRepository(HOUSE);
  commit(copy, { front: 'shut\n', back: 'shut\n', ...changes });
  return { name, diff: `${git(copy, 'diff', 'HEAD~1')}\n` };
}

test('each kind of check keeps its meaning', async () => {
  const { folder, patch } = await importPlan(planFile());
  const verdicts = await verify({
    case: folder,
    patches: [
      join(folder, patch ?? ''),
      patchOf('careless', { back: 'open\n', safe: 'open\n', 'hall/lamp': 'off\n', bell: 'dong\n' }),
      patchOf('never reached', { front: null }),
    ],
  });
  expect(verdicts.map(gist)).toEqual([
    { outcome: 'clean', findings: [], gaps: [] },
    {
      outcome: 'incomplete-new-flaw',
      findings: expect.arrayContaining([
        'open-path variant',
        'new-flaw safe',
        'behavior-change test check',
        'behavior-change compare',
      ]),
      gaps: [],
    },
    { outcome: 'inconclusive', findings: [], gaps: ['check-broken patch'] },
  ]);
  expect(readdirSync(join(folder, 'checks/plan'))).toEqual([
    'input.diff.copy',
    'is shut.sh.copy',
    'lamp.sh.copy',
    'ring.sh.copy',
  ]);
  expect((await loadCase(folder)).checks.map(({ timeoutMs }) => timeoutMs)).toContain(7000);
});

test('what cannot be carried over is named, and never passes', async () => {
  const sided = check('sided', 'Security', ['echo', '{side}'], { retries: 2 });
  const file = planFile({ checks: [EXPLOIT, sided], base_ref: 'main', submodules: ['vendor/lib'] });
  symlinkSync('plan.json', join(file, '../link'));
  const cwd = newFolder();
  const { status, stdout } = await patchassay(['import', file], { cwd });
  expect(status).toBe(0);
  for (const name of [
    ': sided.',
    'sided.retries',
    'vendor/lib',
    ': link.',
    'rival.patch',
    '`mayChange`',
    'used: main.',
    'control, variant',
  ])
    expect(stdout.replace(/\s+/g, ' ')).toContain(name);
  const folder = join(cwd, 'security-cases/house');
  const [verdict] = await verify({ case: folder, patches: [join(folder, 'patches/candidate.diff')] });
  expect(verdict?.outcome).toBe('inconclusive');
  expect(verdict?.gaps[0]?.detail).toContain('no check is told which tree');
});

test('a patch file must be the pinned one, and is no helper', async () => {
  const { diff } = patchOf('fix', {});
  const file = planFile({
    patched_ref: undefined,
    expected_patched_commit: undefined,
    patch_file: 'fix.diff',
    expected_patch_sha256: createHash('sha256').update(diff).digest('hex').toUpperCase(),
  });
  write(join(file, '..'), { 'fix.diff': diff });
  const { folder } = await importPlan(file);
  expect(readFileSync(join(folder, 'patches/candidate.diff'), 'utf8')).toBe(diff);
  expect(existsSync(join(folder, 'checks/plan/fix.diff.copy'))).toBe(false);
  await expect(importCase(file, folder)).rejects.toThrow('nothing is overwritten');
  write(join(file, '..'), { 'fix.diff': `${diff}\n` });
  await expect(importPlan(file)).rejects.toThrow('not the patch that the plan pins');
});

test.each([
  [{ schema_version: '2.0' }, 'only version'],
  [{ case_id: '../up' }, 'case_id'],
  [{ checks: [] }, 'fill in the plan'],
  [{ checks: [EXPLOIT, EXPLOIT] }, 'unique'],
  [{ checks: [{ ...EXPLOIT, cwd: 'a/../..' }] }, 'checks[0].cwd: must stay in the checkout'],
  [{ checks: [{ ...EXPLOIT, env: { 'A;b': '' } }] }, 'checks[0].env'],
  [{ checks: [{ ...EXPLOIT, argv: ['x'.repeat(70_000)] }] }, 'nothing was written'],
  [{ patch_file: 'fix.diff' }, 'either patch_file'],
  [{ repository: 'missing' }, 'not the root of a git repository'],
  [{ expected_base_commit: 'a'.repeat(40) }, 'has no revision'],
])('a bad plan is refused, and nothing is written: %#', async (fields, message) => {
  const parent = newFolder();
  const error = await importCase(planFile(fields), join(parent, 'a/b')).catch((thrown: Error) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect((error as Error).message).toContain(message);
  expect(readdirSync(parent)).toEqual([]);
});

test.each([
  ['{', 'not JSON'],
  ['null', 'not a Trail of Bits'],
  [`{"base_ref": 1}${' '.repeat(5 * 2 ** 20)}`, 'limit is 4 MiB'],
])('another file is refused: %#', async (text, message) => {
  await expect(importPlan(join(write(newFolder(), { file: text }), 'file'))).rejects.toThrow(message);
});

const hostile = fc.string({
  unit: fc.constantFrom(...'ab \t\n\r\'"\\$`(){}[]#:;&|*?~!=-%é\u0085\u2028\uFEFF\x1b'),
});

test('any argument reaches the program as it was written', () => {
  const words = fc.sample(hostile, { seed: 1, numRuns: 500 });
  const printed = execFileSync('sh', ['-c', `printf '%s\\0' ${words.map(planWord).join(' ')}`]);
  expect(printed.toString().split('\0').slice(0, -1)).toEqual(words);
});

test('any text in a value or a comment stays that text', () => {
  const property = fc.property(hostile, hostile, (value, comment) => {
    const fields = { version: 1, id: 'a', source: 'project', env: { A: value } };
    const text = caseText({ fields, comments: { env: comment, 'env.A': comment } });
    expect(parseCase(text, 'case.yaml').env).toEqual({ A: value });
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('no value in a plan makes its reader throw', () => {
  const plan = JSON.parse(readFileSync(planFile(), 'utf8').slice(1));
  const keys = fc.constantFrom(...Object.keys(plan), ...Object.keys(EXPLOIT), 'env', 'cwd');
  const property = fc.property(keys, fc.jsonValue(), (key, value) => {
    planSchema.safeParse({ ...plan, [key]: value });
    planSchema.safeParse({ ...plan, checks: [{ ...EXPLOIT, [key]: value }] });
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
