// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are code.
import { execFileSync } from 'node:child_process';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { parseRecording } from '../../src/gates/record/read-recordings.ts';
import type { CallRecording, CallStep, RecordedValue } from '../../src/languages/common/recording.ts';
import { standsAlone } from '../../src/languages/javascript/recorder/hook/stands-alone.ts';
import { recorder } from '../../src/languages/javascript/recorder/recorder.ts';
import { newFolder, write } from '../support/cases.ts';
import { longTest } from '../support/long.ts';
import { answersOf, type RecordedProject, record, scriptFor } from '../support/recording.ts';
import { INSTALLED_ROWS, JAVASCRIPT_ROWS, RUNNER_PACKAGES, withPackages } from './recorders/javascript.ts';

async function recordingsOf(project: RecordedProject) {
  const { status, output, recordings } = await record(recorder, project);
  expect(status, output).toBe(0);
  for (const each of recordings) expect(parseRecording(JSON.stringify(each))).toEqual(each);
  return recordings;
}

const linesOf = ({ steps }: CallRecording) => steps.map(recorder.describe).join('; ');

const LIBRARY = `'use strict';
const BAD = /bad/; // CHANGED
const clean = (text) => String(text).replace(BAD, '');
let prefix = '';
exports.configure = (text) => { prefix = text; };
exports.clean = (text, options = {}) => prefix + (options.map ?? String)(clean(text));
exports.merge = (to, from) => { for (const key of Object.keys(from)) to[clean(key)] = from[key]; };
exports.same = (one, other) => clean(one === other.inner);
exports.read = (text, done) => { setTimeout(() => done(null, clean(text))); };
exports.fail = async (text) => { throw new RangeError(clean(text)); };
exports.source = (given) => given.toString();
exports.receiver = function () { return this; };
exports.frozen = () => Object.freeze({ key: 1 });
exports.Builder = class {
  #parts = [];
  add(text) { this.#parts.push(text); return this; }
  on(listener) {}
  build(end = '') { return clean(this.#parts.join('') + end); }
};
`;
const HEAD = `const assert = require('node:assert');
const { beforeEach, describe, test } = require('node:test');
const lib = require('..');
const shared = new lib.Builder().add('top');
`;

/** By a test's title: its body, and its recordings. */
const SHAPES: Record<string, [body: string, ...recordings: string[]]> = {
  'a chain': [
    "new lib.Builder().add('a').add('b').build()",
    "new Builder(); result1.add('a'); result1.add('b'); result1.build()",
  ],
  'one use of a shared object': [
    "shared.build('1'); shared.add('mine'); shared.build('2')",
    "new Builder(); result1.add('top'); result1.build('1')",
    "new Builder(); result1.add('top'); result1.add('mine'); result1.build('2')",
  ],
  'another use of it': ["shared.build('3')", "new Builder(); result1.add('top'); result1.build('3')"],
  'a listener that cannot be stored': [
    "const made = new lib.Builder(); made.on(() => assert.fail()); made.build('4')",
    "new Builder(); result1.build('4')",
  ],
  'an own key __proto__': [
    `lib.merge({}, JSON.parse('{"__proto__": {"x": 1}}'))`,
    "merge({}, { ['__proto__']: { x: 1 } })",
  ],
  'data that the call changes': [
    "const to = {}; lib.merge(to, { a: 'changed' }); assert.ok(to.a)",
    "{}; merge(result1, { a: 'changed' }); result1.a",
  ],
  'an object that is passed twice': [
    "const one = ['twice']; lib.same(one, { inner: one })",
    "['twice']; same(result1, { inner: result1 })",
  ],
  'data that the test changes': [
    "const list = ['a']; lib.clean(list); list[0] = 'b'; lib.clean(list)",
    "clean(['a'])",
    "clean(['b'])",
  ],
  'a setting of the module': [
    "lib.configure('>'); lib.clean('set'); lib.configure('')",
    "configure('>'); clean('set')",
  ],
  'a callback': [
    "await new Promise((done) => lib.read('back', (error, text) => done(text)))",
    "read('back', callback)",
  ],
  'a rejection': ["await assert.rejects(lib.fail('no'))", "fail('no')"],
  'a function that stands alone': [
    "lib.clean('mapped', { map: (text) => text.toUpperCase() })",
    "clean('mapped', { map: (text) => text.toUpperCase() })",
  ],
  'one that does not': ["lib.clean('', { map: () => lib })", "clean('', { map: <function> })"],
  'values that are no JSON': [
    'lib.clean([undefined, NaN, 1n, /a/g, Buffer.from([255]), new Set([1]), Object.prototype])',
    "clean([undefined, NaN, 1n, /a/g, Buffer.from('\\u00ff', 'latin1'), new Set([1]), Object.prototype])",
  ],
  'a cycle': ['const ring = []; ring.push(ring); lib.clean(ring)', 'clean([<cycle>])'],
  'a part that is taken out': ["const { clean } = lib; clean('taken')", "clean('taken')"],
  'what must stay as it is': [
    `assert.equal((lib.receiver)(), lib)
    assert.equal((0, lib.receiver)(), undefined)
    assert.equal(lib['receiver']\`\`, lib)
    assert.equal(lib.missing?.a.b(), undefined)
    assert.equal(lib.missing?.().b, undefined)
    assert.equal(lib.source(function (a) { return a.b(); }), 'function (a) { return a.b(); }')
    assert.throws(() => { 'use strict'; lib.frozen().key = 2 }, TypeError)
    lib.frozen().key++
    assert.ok(delete(lib).missing && new lib.Builder instanceof lib.Builder)
    assert.match(new Error().stack, new RegExp(\`:\${__line}:\`))`,
  ],
};

describe('the shapes of tests', () => {
  const tests = Object.entries(SHAPES).map(([title, [body]]) => `test('${title}', async () => { ${body} });`);
  const numbered = `${HEAD}describe('all', () => {\n${tests.join('\n')}\n});`
    .split('\n')
    .map((line, index) => line.replace('__line', String(index + 1)));
  const files = { 'index.js': LIBRARY, 'test/a.js': numbered.join('\n') };
  let recordings: CallRecording[];
  beforeAll(async () => {
    recordings = await recordingsOf({ files, command: 'node test/a.js' });
  });

  test.each(Object.entries(SHAPES))('%s', (title, [, ...expected]) => {
    expect(recordings.filter(({ test }) => test === `all > ${title}`).map(linesOf)).toEqual(expected);
  });

  test.each([
    ['back', 'x'],
    ['mapped', 'X'],
    ['set', 'x'],
    ['twice', 'true'],
    ['changed', 'x'],
  ])('the probe of "%s" takes the same steps', async (text, answer) => {
    const expected = text === 'set' ? `>${answer}` : answer;
    expect(await answersOf(recorder, scriptFor(recordings, text), files, ['x'])).toEqual([expected]);
  });
});

describe('a probe loads what the test did', () => {
  const wrap = 'function wrap(text) {\n  return `<${text}>`; // CHANGED\n}\n';
  const compile = withPackages('.', 'node --import tsx');
  test.each<[string, RecordedProject]>([
    [
      'a default export, from an ES module',
      {
        files: { 'a.mjs': `export default ${wrap}`, 'test.mjs': "import f from './a.mjs'\nf('given')" },
        command: 'node test.mjs',
      },
    ],
    [
      'CommonJS, from an ES module',
      {
        files: {
          'a.js': `module.exports = ${wrap}`,
          'test.mjs': "(await import('./a.js')).default('given')",
        },
        command: 'node test.mjs',
      },
    ],
    [
      'TypeScript, beside its types',
      {
        files: {
          'src/index.ts': `export type Text = string;\nexport default ${wrap}`,
          'test.ts':
            "import f, { Text } from './src';\nconst text: Text = 'given';\ninterface Keyed { [keys.one]: { [keys.two]: 1 } }\nf(text!);",
        },
        command: `${compile} test.ts`,
      },
    ],
    [
      'TypeScript, in a package of modules',
      {
        files: {
          'package.json': '{ "type": "module" }',
          'a.ts': `export ${wrap}`,
          'test.ts': "import * as all from './a.js';\nall.wrap('given');",
        },
        command: `${compile} test.ts`,
      },
    ],
    [
      'modules that only a compiler can load',
      {
        files: {
          'a.js': "export { wrap } from './b';",
          'b.js': `export ${wrap}`,
          'test.js': "import { wrap } from './a';\nwrap('given');",
        },
        command: `${compile} test.js`,
      },
    ],
  ])('%s', async (_, project) => {
    const script = scriptFor(await recordingsOf(project), 'given');
    expect(await answersOf(recorder, script, project.files, ['x'])).toEqual(['<x>']);
  });

  test('a minified build, and not its source', async () => {
    const [{ steps }] = await recordingsOf({
      files: {
        'package.json': '{ "main": "dist/a.js" }',
        'src/a.ts':
          "import { BAD } from './bad';\nexport const clean = (text: string) => text.replace(BAD, '');",
        'src/bad.ts': 'export const BAD = /bad/; // CHANGED',
        'test/a.js': "require('../').clean('given');",
      },
      command: withPackages(
        '.',
        'esbuild src/a.ts --bundle --minify --format=cjs --outdir=dist && node test/a.js',
      ),
    });
    expect(steps).toMatchObject([
      { target: { module: './dist/a.js' }, reached: [{ file: 'src/a.ts', name: 'clean', texts: ['given'] }] },
    ]);
  });
});

test("20,000 tests stay in a small heap and within the limits, and the patch's own are kept", async () => {
  const loop = `const lib = require('..');
const shared = new lib.Builder();
const it = (title, body) => body();
for (let at = 0; at < 20000; at++) it('test ' + at, () => {
  shared.on('x'.repeat(9000).concat(at).toUpperCase());
  shared.build(at % 1000 ? 'same' : String(at));
  lib.clean(at);
});
require('./own.js');`;
  const recordings = await recordingsOf({
    files: { 'index.js': LIBRARY, 'test/a.js': loop, 'test/own.js': "require('..').clean('own');" },
    command: 'node --max-old-space-size=40 test/a.js',
    ownTests: ['test/own.js'],
    limits: { recordings: 15_000, reportBytes: 2 ** 23 },
  });
  expect(JSON.stringify(recordings).length).toBeLessThan(2 ** 23);
  expect(recordings.map(linesOf).at(-1)).toBe("clean('own')");
});

describe('written code', () => {
  const scalar = (value: unknown) => ({ kind: 'scalar', value }) as RecordedValue;
  const recorded = (value: unknown): RecordedValue => {
    if (typeof value !== 'object' || value === null) return scalar(value);
    if (Array.isArray(value)) return { kind: 'list', items: value.map(recorded) };
    return {
      kind: 'mapping',
      entries: Object.entries(value).map(([key, item]) => [scalar(key), recorded(item)]),
    };
  };
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('__proto__', "'", '`${x}', '\\', '\u2028'),
  );
  const target: RecordedValue = { kind: 'import', module: './a.js', names: [] };
  const write = (step: Partial<CallStep>) =>
    recorder.writeProbe({ steps: [{ action: 'call', target, args: [], ...step }], returns: 0 }).source;

  test('builds any value again, with each key as its own', () => {
    const property = fc.property(
      text,
      fc.dictionary(text, fc.oneof(text, fc.jsonValue())),
      (member, value) => {
        const source = write({ member, args: [recorded(value), { kind: 'input', before: member }] });
        const project = Object.fromEntries([[member, (...args: unknown[]) => JSON.stringify(args)]]);
        const probe = runInNewContext(source, { module: {}, require: () => project });
        expect(probe('!')).toBe(JSON.stringify([value, `${member}!`]));
        expect(() => probe(1)).toThrow('no string');
      },
    );
    fc.assert(property, { seed: 1 });
  });

  test.each(['1); other(', '1, 2', '1 //', ''])('refuses the expression `%s`', (source) => {
    expect(() => write({ args: [{ kind: 'expression', source }] })).toThrow(SyntaxError);
  });

  test('a function stands alone until it uses a name from around it', () => {
    const parts = fc.constantFrom(
      'a.b',
      "'outer'",
      '/outer/.test(a)',
      '{ outer: a }',
      '`outer${a}`',
      'Math.PI',
    );
    const outer = fc.constantFrom('outer', '...outer', '`${outer}`', 'a ? outer : 1', '{ outer }', 'this');
    const property = fc.property(fc.array(parts), outer, (own, free) => {
      expect(standsAlone(`function (a) { return [${own.join(', ')}]; }`)).toBe(true);
      expect(standsAlone(`(a) => [${[...own, free].join(', ')}]`)).toBe(false);
    });
    fc.assert(property, { seed: 1 });
  });
});

longTest('each runner that has to be installed gives what node:test gives', async () => {
  const folder = write(newFolder(), { 'package.json': '{}' });
  execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', ...RUNNER_PACKAGES.split(' ')], {
    cwd: folder,
  });
  const summary = async (project: RecordedProject) =>
    (await recordingsOf(project)).map((each) => `${each.test}: ${linesOf(each)}`);
  const expected = await summary(JAVASCRIPT_ROWS[0]);
  expect(expected).toHaveLength(6);
  for (const row of INSTALLED_ROWS)
    expect(await summary({ ...row, command: withPackages(folder, row.command) }), row.runner).toEqual(
      expected,
    );
});
