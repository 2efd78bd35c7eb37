import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { jsonSchema } from '../../src/search/load-case.ts';
import { FULL, LEAST, meaning, withCheck, withOptions, withSource } from './samples.ts';

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const published = JSON.parse(read('schema/case.schema.json'));
const accepts = new Ajv({ strict: true, allowUnionTypes: true }).compile(published);

test('the published schema is current (build, then run `node scripts/write-schema.js`)', () => {
  expect(published).toEqual(jsonSchema());
});

test.each([
  ['the least case', LEAST],
  ['every key', FULL],
  ['short forms', `${LEAST}setup: true\ntest: make check\nprotect: a/**`],
  ['a revision of digits', withSource('{ git: repo, rev: 1234567 }')],
  ['a signal', withCheck('shows: { signal: SEGV }')],
])('accepts %s', (_name, text) => expect(accepts(parse(text))).toBe(true));

test.each([
  'id: a\nsource: b',
  'version: 1\nsource: b',
  'version: 2\nid: a\nsource: b',
  'version: 1\nid: a b\nsource: b',
  withSource('{ git: repo }'),
  withCheck('shows: x', 'exploit'),
  withCheck('shows: x', 'behavior'),
  withCheck('hidden: true'),
  withCheck('shows: { exit: 1, test: t }'),
  `${LEAST}cheks: []`,
  `${LEAST}env: { HOME: x }`,
  `${LEAST}limits: { timeout: 30 }`,
  `${LEAST}limits: { memory: lots }`,
  `${LEAST}probes: [{ call: a, run: b }]`,
  LEAST + withOptions('slow-input', 'cpuMs: 0'),
  LEAST + withOptions('crash', 'origin: https://a.test'),
  LEAST + withOptions('script-url', 'root: a'),
  `${LEAST}services: [{ name: db, run: x }]`,
])('rejects %j', (text) => expect(accepts(parse(text))).toBe(false));

test.each([
  ['open-redirect', 'origin: https://app.example'],
  ['path-escape', 'root: site/public'],
  ['crash', 'errors: [TypeError, KeyError]'],
  ['crash', 'errors: TypeError'],
  ['script-url', ''],
])('the schema and the loader accept %s with { %s }', (detector, options) => {
  const text = LEAST + withOptions(detector, options);
  expect(accepts(parse(text))).toBe(true);
  expect(meaning(text).probes[0].options).toEqual(parse(`{ ${options} }`));
});

test("the docs' example is a valid case, and the docs name every key", () => {
  const docs = read('docs/cases.md');
  const example = /```yaml\n(.*?)```/s.exec(docs)?.[1] ?? '';
  expect(accepts(parse(example))).toBe(true);
  expect(meaning(example).checks).toHaveLength(3);
  for (const key of Object.keys(published.properties)) expect(docs).toContain(`\`${key}\``);
});
