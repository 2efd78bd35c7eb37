import { verify as holds } from 'node:crypto';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { verify } from '../../src/index.ts';
import { checkAttestation } from '../../src/record/attest/check.ts';
import { seal, unseal } from '../../src/record/attest/envelope.ts';
import { readKey, writeKeyPair } from '../../src/record/attest/keys.ts';
import { statementOf } from '../../src/record/attest/statement.ts';
import { decide } from '../../src/record/decide.ts';
import { openRun, type StoredRun } from '../../src/store/runs.ts';
import { sourceArchive } from '../../src/store/store.ts';
import { newStore, storedRun } from '../review/stored.ts';
import { newFolder } from '../support/cases.ts';
import { patchassay } from '../support/cli.ts';
import { toyCase } from '../support/toy.ts';

const [store, keys, subject] = [newStore(), newFolder(), toyCase({}, { 'checks/a.sh': 'true' })];
const [file, key] = [join(keys, 'signed.json'), join(keys, 'key.pub')];
const given = { key, patch: join(subject, 'naive.diff'), case: subject, base: join(subject, 'project') };
const failing = async (against) =>
  (await checkAttestation(file, store, against)).checks
    .filter(({ problem }) => problem)
    .map(({ name }) => name);
let run: StoredRun;

beforeAll(async () => {
  await verify({ case: subject, patches: [given.patch], store });
  run = await openRun(store, 'last');
  await decide(store, run, 'accepted', { reviewer: 'owner', note: 'Will do.' });
  await writeKeyPair(join(keys, 'key'));
  writeFileSync(
    file,
    seal(
      Buffer.from(JSON.stringify(await statementOf(store, run))),
      await readKey(join(keys, 'key'), 'private'),
    ),
  );
});

it('is an in-toto statement in a DSSE envelope', () => {
  const { payloadType, payload, signatures } = JSON.parse(readFileSync(file, 'utf8'));
  const body = Buffer.from(payload, 'base64');
  const signed = Buffer.from(`DSSEv1 28 application/vnd.in-toto+json ${body.length} ${body}`);
  expect([
    payloadType,
    holds(null, signed, readFileSync(key), Buffer.from(signatures[0].sig, 'base64')),
  ]).toEqual(['application/vnd.in-toto+json', true]);
  expect(JSON.parse(body)).toMatchObject({
    _type: 'https://in-toto.io/Statement/v1',
    subject: ['base', 'patch', 'case', 'verdict'].map((name) => ({
      name,
      digest: { sha256: expect.stringMatching(/^[\da-f]{64}$/) },
    })),
  });
});

it('gives no other statement for any changed byte of the envelope, and fails for another key', async () => {
  const [bytes, publicKey] = [readFileSync(file), await readKey(key, 'public')];
  const statement = unseal(bytes, publicKey);
  const opened = (at: number) => unseal(Buffer.from(bytes.with(at, bytes[at] ^ 1)), publicKey);
  const survivors = [...bytes.keys()].filter((at) => typeof opened(at) !== 'string');
  // No signature covers the key's id, or base64's spare bits.
  const unsigned = [...bytes.toString().matchAll(/keyid":"\w+|.=/g)];
  const isUnsigned = (at: number) =>
    unsigned.some(({ index, 0: text }) => at >= index && at < index + text.length);
  expect([survivors.filter((at) => !isUnsigned(at)), statement]).toEqual([[], expect.any(Buffer)]);
  for (const at of survivors) expect(opened(at)).toEqual(statement);
  await writeKeyPair(join(keys, 'other'));
  expect(await failing({ key: join(keys, 'other.pub') })).toEqual(['signature']);
  writeFileSync(join(keys, 'saved.pub'), readFileSync(key, 'utf8').replaceAll('\n', '\r'));
  expect(await failing({ key: join(keys, 'saved.pub') })).toEqual([]);
  await expect(readKey(key, 'private')).rejects.toThrow('not an Ed25519 private key');
});

it('fails on a changed byte of what it covers', async () => {
  expect(await failing(given)).toEqual([]);
  const ofRun = [
    'verdict.json',
    'run.json',
    'patch.diff',
    'case/case.yaml',
    'case/checks/a.sh',
    'logs/1-reported.log',
  ];
  const files = [
    ...ofRun.map((path) => ['run', join(run.folder, path)]),
    ['stored source', sourceArchive(store, run.record.source.sha256)],
    ['patch', given.patch],
    ['case', join(subject, 'checks/a.sh')],
    ['case', join(subject, 'case.yaml')],
    ['base', join(given.base, 'lamp')],
  ];
  for (const [name, path] of files) {
    const before = readFileSync(path);
    if (name === 'stored source') writeFileSync(path, before.with(4, before[4] ^ 1));
    else appendFileSync(path, '\n');
    expect([path, await failing(given)]).toEqual([path, [name]]);
    writeFileSync(path, before);
  }
});

it('holds a run to what is required, and never passes on a signature alone', async () => {
  expect(await failing({ key, require: ['clean', 'accepted'] })).toEqual(['clean']);
  await expect(failing({ key, head: '' })).rejects.toThrow('--head is empty');
  await decide(store, run, 'regressed', { reviewer: 'owner' });
  expect(await failing({ key, require: ['accepted'] })).toEqual(['accepted']);
  const { status, stdout } = await patchassay(['attest', 'verify', file, '--key', key], {
    env: { PATCHASSAY_STORE: newStore() },
  });
  expect([status, stdout]).toEqual([3, expect.stringMatching(/^INCONCLUSIVE/)]);
  await expect(
    statementOf(store, await storedRun(store, { record: { reviewers: ['owner'] } })),
  ).rejects.toThrow('a decision by owner');
});
