import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readAttempts } from '../../../src/store/bench/read-attempts.ts';
import { InputError } from '../../../src/verdict/input-error.ts';
import { newFolder } from '../../support/cases.ts';
import { graded, jsonl, reportOf, sweep } from './rows.ts';

const file = join(newFolder(), 'attempts.jsonl');
const row = graded('c', 'clean');

function read(text: string | Buffer) {
  writeFileSync(file, text);
  return readAttempts(file);
}

test('the least row is read, with a byte-order mark, CRLF and no last line end', async () => {
  const { version: _, ...least } = row;
  const text = `\ufeff${JSON.stringify(least)}\r\n\r\n${JSON.stringify({ ...least, repeat: 1, usage: null })}`;
  expect(await read(text)).toEqual({ attempts: [row, { ...row, repeat: 1 }], doubled: [] });
});

test('of two rows for one attempt, the later stands', async () => {
  const later = graded('c', 'incomplete');
  expect(await read(jsonl([row, later]))).toEqual({ attempts: [later], doubled: [row] });
});

test.each([
  [jsonl([row, { ...row, status: 'passed' }]), /:2: This is not an attempt.\n {2}status/],
  [jsonl([{ ...row, gates: undefined }]), /needs `outcome` and `gates`/],
  [jsonl([{ ...row, patchSha256: '../x' }]), /patchSha256/],
  [jsonl([{ ...row, version: 2 }]), /Upgrade patchassay/],
  [`{"case":\n${jsonl([row])}`, /:1: This is not JSON/],
])('a bad row is refused with its place: %#', (text, message) => expect(read(text)).rejects.toThrow(message));

test('a file cut at any byte gives its whole rows', async () => {
  const rows = sweep(3, 1, { agent: 'é漢😀' });
  const bytes = Buffer.from(jsonl(rows));
  const property = fc.asyncProperty(fc.nat(bytes.length), async (length) => {
    const lines = bytes.subarray(0, length).toString().split('\n');
    const whole = lines.filter((line) => line.endsWith('}}')).length;
    const { attempts, tornLine } = await read(bytes.subarray(0, length));
    expect(attempts).toEqual(rows.slice(0, whole));
    expect(tornLine).toBe(lines[whole] ? whole + 1 : undefined);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('any value in any field is refused as bad input, or can be reported', async () => {
  const field = fc.constantFrom(
    ...Object.keys(row),
    'grade',
    'answers',
    'usage',
    'heldOut',
    'language',
    '__proto__',
  );
  const property = fc.asyncProperty(field, fc.jsonValue({ maxDepth: 2 }), async (name, value) => {
    const rows = await read(jsonl([{ ...row, [name]: value }])).catch(
      (error) => void expect(error).toBeInstanceOf(InputError),
    );
    if (rows) expect(reportOf(rows.attempts).groups).toHaveLength(1);
  });
  await fc.assert(property, { seed: 1 });
});
