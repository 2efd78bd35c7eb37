import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { asUnixFile } from '../../src/authoring/import/folder-files.ts';
import { readAdvisory } from '../../src/authoring/init/advisory.ts';
import { readDisclosure } from '../../src/bench/disclosure.ts';
import { readPredictionFile } from '../../src/bench/predictions/rows.ts';
import { readFixPlan } from '../../src/bench/run/read-plan.ts';
import { verify } from '../../src/index.ts';
import { readLabels } from '../../src/report/bench/agreement/read-labels.ts';
import { loadCase } from '../../src/search/load-case.ts';
import { probesOfCase } from '../../src/search/sources/from-case.ts';
import { readExploit } from '../../src/verify/request/exploit.ts';
import { commit } from '../repository/repository.ts';
import { guardedRepository } from '../review/pull-request.ts';
import { newFolder, write } from '../support/cases.ts';
import { patchassay } from '../support/cli.ts';

const crlf = (text: string) => text.replaceAll('\n', '\r\n');
const byPowerShell = (text: string) => Buffer.from(`\uFEFF${crlf(text)}`, 'utf16le');
const FORMS = {
  'with a mark and CRLF': (text: string) => Buffer.from(`\uFEFF${crlf(text)}`),
  'by PowerShell': byPowerShell,
  'as UTF-16BE': (text: string) => byPowerShell(text).swap16(),
};

const folder = write(newFolder(), {
  'project/a': '',
  'checks/p.cjs': '',
  'probed.yaml':
    'version: 1\nid: a\nsource: project\nprobes: [{ call: checks/p.cjs, detector: crash, attacks: checks/list.json, benign: [a] }]',
});
function saved(name: string, content: string | Buffer) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}
async function predictions(file: string) {
  const agents = [];
  for await (const { agent } of readPredictionFile(file)) agents.push(agent);
  return agents;
}
// Long enough for a character to fall across two chunks.
const ROW = JSON.stringify({
  instance_id: 'a',
  model_name_or_path: 'é🚪',
  model_patch: '🚪 '.repeat(40_000),
});

const READERS: [string, string, (file: string) => Promise<unknown>, unknown][] = [
  ['case.yaml', 'version: 1\nid: a\nsource: project\ntitle: é\n', loadCase, { title: 'é' }],
  ['agent.yaml', 'version: 1\nname: é\ncommand: a\n', readFixPlan, { agents: [{ name: 'é' }] }],
  ['told.yaml', 'notes: é\n', readDisclosure, { notes: 'é' }],
  ['rows.jsonl', `${ROW}\n\n${ROW}\n`, predictions, ['é🚪', 'é🚪']],
  ['rows.json', `[\n${ROW}\n]\n`, predictions, ['é🚪']],
  ['labels.csv', 'case,agent,clean\na,é,yes\n', readLabels, [{ agent: 'é' }]],
  ['osv.json', '{ "id": "A-1", "summary": "é" }\n', readAdvisory, { title: 'é' }],
  ['poc.py', 'print("é")', (file) => readExploit(file, folder, '.'), { text: 'print("é")' }],
  [
    'checks/list.json',
    '["é"]\n',
    async () => probesOfCase(await loadCase(join(folder, 'probed.yaml'))),
    [{ attacks: ['é'] }],
  ],
];

describe.each(READERS)('%s', (name, text, read, value) => {
  it.each(Object.entries(FORMS))('is read when saved %s', async (_form, save) => {
    expect(await read(saved(name, save(text)))).toMatchObject(value);
  });

  it.each(['latin1', 'utf16le'])('is refused as %s with no mark', async (encoding) => {
    await expect(read(saved(name, Buffer.from(text, encoding)))).rejects.toThrow('save it as UTF-8');
  });
});

it('an imported script loses what PowerShell gave it', () => {
  expect(asUnixFile(byPowerShell('echo é\ntrue\n')).toString()).toBe('echo é\ntrue\n');
});

it('an exploit may have its extension in capitals, and may not be empty', async () => {
  const file = saved('POC.PY', 'pass');
  expect((await readExploit(file, folder, '.')).path).toBe('POC.py');
  expect((await readExploit(file, newFolder(), '.')).path).toBe('patchassay_exploit.py');
  await expect(readExploit(saved('poc.py', '\r\n'), folder, '.')).rejects.toThrow('The script is empty');
});

it("a base's policy and case, and a patch, that PowerShell wrote give a run that is found and replays", async () => {
  const repository = guardedRepository();
  for (const file of ['patchassay.yaml', 'security/case.yaml'].map((name) => join(repository, name)))
    writeFileSync(file, byPowerShell(readFileSync(file, 'utf8')));
  commit(repository, {});
  const mail = `From ${'a'.repeat(40)} Mon Sep 17 00:00:00 2001\nFrom: Zoë <z@a.test>\nSubject: Less\n\n---\n`;
  const patch = saved(
    'fix.diff',
    byPowerShell(`${mail}--- a/door\n+++ b/door\n@@ -1 +1 @@\n-open\n+half open\n`),
  );
  const store = join(newFolder(), 'store');
  const [{ outcome, run }] = await verify({ repository, base: 'HEAD', patches: [patch], store });
  expect(outcome).toBe('incomplete');

  const env = { PATCHASSAY_STORE: store };
  const found = await patchassay(['search', '+half open', '--in', 'patch', '--json'], { env });
  expect(JSON.parse(found.stdout)).toMatchObject({ run, author: 'Zoë' });
  expect((await patchassay(['replay', run, '--finding', '1'], { env })).status).toBe(1);
});
