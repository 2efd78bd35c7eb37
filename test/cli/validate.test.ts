import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { example } from '../support/cases.ts';
import { patchassay } from '../support/cli.ts';
import { toyCase } from '../support/toy.ts';

const good = { patch: 'good.diff', expect: 'clean' };

// Its searches are bounded by count in test/gates/traps.test.ts.
const plain = readdirSync(example('.')).filter((name) => name !== 'card-reader');

test.each(plain)('the example %s is valid', async (name) => {
  const { status, stdout } = await patchassay(['validate', example(name)]);
  expect(stdout).toContain(`${name} is valid`);
  expect(status).toBe(0);
});

const unaided = readdirSync(example('.')).filter((name) => existsSync(example(`${name}/unaided.yaml`)));

test.each(unaided)('with a probe alone, the example %s is valid', async (name) => {
  const { status, stdout } = await patchassay([
    'validate',
    example(`${name}/unaided.yaml`),
    '--inputs',
    '2000',
  ]);
  expect(stdout).toContain(`${name}-unaided is valid`);
  expect(status).toBe(0);
});

test('a case needs a naive patch', async () => {
  const { status, stderr } = await patchassay(['validate', toyCase({ known: [good] })]);
  expect(status).toBe(2);
  expect(stderr).toContain('needs a naive patch');
});

test('a case whose checks miss the naive patch is not valid', async () => {
  const folder = toyCase({ known: [good, { patch: 'good.diff', expect: 'incomplete' }] });
  const { status, stdout } = await patchassay(['validate', folder, '--json']);
  expect({ status, ...JSON.parse(stdout) }).toMatchObject({ status: 1, valid: false });
});
