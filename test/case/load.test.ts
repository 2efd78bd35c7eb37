import { mkdir, mkdtemp, rm, truncate, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadCase, parseCase } from '../../src/search/load-case.ts';
import { InputError } from '../../src/verdict/input-error.ts';
import { FULL, LEAST, withSource } from './samples.ts';

const FILES = [
  'app/index.js',
  'advisory.md',
  'checks/read.cjs',
  'checks/probe.cjs',
  'checks/judge.cjs',
  'checks/benign.json',
  'checks/two words.sh',
  'hidden/owner.cjs',
  'inputs/one',
  'patches/naive.diff',
];

async function caseFolder(content: string | Buffer): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'patchassay-case-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const file of FILES) {
    await mkdir(dirname(join(folder, file)), { recursive: true });
    await writeFile(join(folder, file), '');
  }
  await writeFile(join(folder, 'case.yaml'), content);
  return folder;
}

async function refusalOf(path: string): Promise<string> {
  const error = await loadCase(path).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return error.message;
}

test('a folder, its file and the stored text give one case', async () => {
  const folder = await caseFolder(FULL);
  const loaded = await loadCase(relative('.', folder));
  expect(loaded.file).toBe(join(folder, 'case.yaml'));
  expect(await loadCase(loaded.file)).toStrictEqual(loaded);
  expect(parseCase(loaded.text, loaded.file)).toStrictEqual(loaded);
});

test('a message names the file as the user did, and lists missing files beside other problems', async () => {
  const given = `./${relative('.', await caseFolder(`${LEAST}report: advisory.txt\ntilte: x`))}`;
  expect((await refusalOf(`${given}/`)).split('\n')).toEqual([
    `${given}/case.yaml:4:9: \`report\` names \`advisory.txt\`, which does not exist. Did you mean \`advisory.md\`?`,
    `${given}/case.yaml:5:1: Unknown key \`tilte\`. Did you mean \`title\`?`,
  ]);
});

test.each([
  [withSource('apps'), 'Did you mean `app`?'],
  [withSource('advisory.md'), 'It must be a folder.'],
  [withSource('{ git: nowhere, rev: a }'), 'relative to the case file'],
  [`${LEAST}reference: patches\\naive.diff`, 'Did you mean `patches/naive.diff`?'],
  [`${LEAST}known: [{ patch: patch/niave.diff, expect: clean }]`, 'Did you mean `patches/naive.diff`?'],
  [`${LEAST}probes: [{ call: checks/probe.js }]`, 'Did you mean `checks/probe.cjs`?'],
  [`${LEAST}probes: [{ run: p, attacks: checks }]`, 'It must be a file.'],
  [`${LEAST}test: node "$CASE_DIR/checks/raed.cjs"; true`, 'Did you mean `$CASE_DIR/checks/read.cjs`?'],
  [`${LEAST}build: cat \${CASE_DIR}/inputs/absent`, 'does not exist'],
  [`${LEAST}build: cat $CASE_DIR/advisory.md`, 'holds only `checks/`'],
])('%j', async (text, message) => expect(await refusalOf(await caseFolder(text))).toContain(message));

test.each([
  'sh "$CASE_DIR/checks/two words.sh"',
  'sh $CASE_DIR/checks/two\\ words.sh',
  'node "$CASE_DIR"/checks/re*.cjs',
  'node "$CASE_DIR/checks/case-$N.cjs"',
  'NODE_PATH=$CASE_DIR/checks:lib ls "$CASE_DIR/checks/" $CASE_DIRECTORY/absent',
  '# Once read $CASE_DIR/hidden/old\n  true',
])('%j raises no false alarm', async (command) => {
  const loaded = await loadCase(await caseFolder(`${LEAST}build: |-\n  ${command}`));
  expect(loaded.build).toBe(command.replace('\n  ', '\n'));
});

test('a missing file, and a folder with no case', async () => {
  const folder = await caseFolder(LEAST);
  expect(await refusalOf(join(folder, 'case.yml'))).toContain(
    `does not exist. Did you mean \`${folder}/case.yaml\`?`,
  );
  expect(await refusalOf(join(folder, 'app'))).toContain('has no case.yaml');
});

test.each([
  ['UTF-16 that is cut short', Buffer.from(`\uFEFF${LEAST}`, 'utf16le').subarray(0, -1)],
  ['UTF-16 with no mark', Buffer.from(LEAST, 'utf16le')],
  ['Latin-1', Buffer.from(`${LEAST}title: café`, 'latin1')],
])('%s is refused', async (_name, bytes) => {
  expect(await refusalOf(await caseFolder(bytes))).toContain('save it as UTF-8');
});

test('a huge file is refused by its size, unread', async () => {
  const folder = await caseFolder(LEAST);
  await truncate(join(folder, 'case.yaml'), 2 ** 32);
  expect(await refusalOf(folder)).toContain('the limit is 1 MiB');
});
