import { describe, expect, test } from 'vitest';
import { withProbe } from '../support/probes.ts';

const callAll = (probe, files, inputs, timeoutMs = 20_000) =>
  withProbe(probe, files, (worker) => worker.call(inputs, { timeoutMs }));

describe('a probe is loaded with the tree as its folder and on its import path', () => {
  const tree = {
    'project/twice.js': 'module.exports = (n) => n * 2;',
    'project/src/typed.mts': 'export const twice = (n: number): number => n * 2;',
    'project/twice.py': 'def twice(n): return n * 2',
    'project/src/typed.ts': 'enum By { Two = 2 }\nexport const twice = (n: number): number => n * By.Two;',
  };
  test.each([
    ['a.cjs', "module.exports = require('twice');"],
    ['b.js', "const twice = require('./twice'); module.exports = async (n) => twice(n);"],
    ['c.mjs', "import twice from 'twice.js'; export default twice;"],
    ['d.ts', "import { twice } from './src/typed'; export default (n: number) => twice(n);"],
    ['e.mts', "import { twice } from 'src/typed.mts'; export default (n: number) => twice(n);"],
    ['f.cjs', "module.exports = require(process.cwd() + '/src/typed.ts').twice;"],
    ['g.py', 'from twice import twice\ndef probe(value): return twice(value)'],
    ['h.py', 'from twice import twice\nasync def probe(value): return twice(value)'],
  ])('%s', async (name, text) => {
    const seen = await callAll({ call: `checks/${name}` }, { ...tree, [`checks/${name}`]: text }, [1, 21]);
    expect(seen.map(({ result }) => result)).toEqual([2, 42]);
  });
});

const JAVASCRIPT = `module.exports = (x) => {
  if (x === 'loop') for (;;);
  if (x === 'exit') process.exit(3);
  if (x === 'kill') process.kill(process.pid, 'SIGKILL');
  if (x === 'throw') throw new TypeError('no');
  if (x === 'never') return new Promise(() => {});
  if (x === 'late') return new Promise(() => setTimeout(() => null.x));
  console.log('noise');
  return x;
};`;
const PYTHON = `import os
def probe(x):
    while x == "loop": pass
    if x == "exit": raise SystemExit(3)
    if x == "kill": os.kill(os.getpid(), 9)
    if x == "throw": raise TypeError("no")
    print("noise")
    return x
`;
const SHELL = `while read -r x; do case $x in
  '"loop"') while :; do :; done;; '"exit"') exit 3;; '"kill"') kill -9 $$;; '"throw"') echo no;; *) echo "$x";;
esac; done`;

test.each([[{ call: 'checks/p.cjs' }], [{ call: 'checks/p.py' }], [{ run: 'sh "$CASE_DIR/checks/p.sh"' }]])(
  'with %j, a hang or a crash costs one input',
  async (probe) => {
    const files = { 'checks/p.cjs': JAVASCRIPT, 'checks/p.py': PYTHON, 'checks/p.sh': SHELL };
    const seen = await callAll(probe, files, [1, 'loop', 2, 'exit', 3, 'kill', 'throw', 4], 1500);
    const gists = seen.map(({ result, died, threw }) => died ?? (threw ? 'threw' : result));
    expect(gists).toEqual([1, 'hang', 2, 'crash', 3, 'crash', 'threw', 4]);
  },
);

test.each(['open-redirect', 'crash'])('beside %s, a command can log to /dev/stderr', async (detector) => {
  const run = 'while read -r x; do echo seen >/dev/stderr && echo "$x"; done';
  expect(await callAll({ run, detector }, {}, [1, 2])).toMatchObject([{ result: 1 }, { result: 2 }]);
});

test('a promise that can never settle, and an error that nothing catches, are told apart', async () => {
  const seen = await callAll({ call: 'checks/p.cjs' }, { 'checks/p.cjs': JAVASCRIPT }, [
    'never',
    'never',
    'late',
    1,
  ]);
  expect(seen.map(({ died, result }) => died ?? result)).toEqual(['idle', 'idle', 'crash', 1]);
});

test('a polluted prototype is seen, and mended before the next input', async () => {
  const text = `module.exports = (keys) => {
    const before = [{}.marker, typeof {}.toString, typeof [].push, typeof Object.keys];
    let at = { list: [] };
    for (const key of keys.slice(0, -1)) at = at[key];
    at[keys.at(-1)] = 'x';
    return before;
  };`;
  const routes = [
    ['__proto__', 'marker'],
    ['__proto__', 'toString'],
    ['list', '__proto__', 'push'],
    ['constructor', 'keys'],
    ['own'],
  ];
  const seen = await callAll({ call: 'checks/p.cjs' }, { 'checks/p.cjs': text }, routes);
  expect(seen.map(({ result }) => result)).toEqual(
    routes.map(() => [null, 'function', 'function', 'function']),
  );
  expect(seen.map(({ effects }) => effects?.['prototype-pollution'])).toEqual([
    { object: 'Object.prototype', key: 'marker' },
    { object: 'Object.prototype', key: 'toString' },
    { object: 'Array.prototype', key: 'push' },
    undefined,
    undefined,
  ]);
});

test('results that JSON cannot hold are kept apart, and a huge one is refused', async () => {
  const text = `const loop = {}; loop.self = loop;
    module.exports = (at) => [new Map([[1, 2]]), 1n, NaN, Buffer.from('ab'), loop, 'x'.repeat(2 ** 21)][at];`;
  const seen = await callAll({ call: 'checks/p.cjs' }, { 'checks/p.cjs': text }, [0, 1, 2, 3, 4, 5]);
  expect(seen.map(({ result, died }) => died ?? result)).toEqual([
    [[1, 2]],
    '1',
    'NaN',
    'ab',
    { self: '[nested]' },
    'limit',
  ]);
});

test.each([
  [
    'p.cjs',
    'lib.js',
    "module.exports = require('lib');",
    'module.exports = (x) => {\n  if (x)\n    return 1;\n  return 2;\n};',
  ],
  ['p.py', 'lib.py', 'from lib import probe', 'def probe(x):\n  if x:\n    return 1\n  return 2'],
])('%s reports the lines that each request runs', async (name, library, probe, code) => {
  const files = { [`checks/${name}`]: probe, [`project/${library}`]: code };
  const linesOf = async (worker, input) => {
    const covered = new Set<string>();
    await worker.call([input], { timeoutMs: 20_000, covered });
    return [...covered].map((place) => Number(place.split(':')[1])).filter((line) => line > 2);
  };
  const use = async (worker) => [await linesOf(worker, true), await linesOf(worker, false)];
  expect(await withProbe({ call: `checks/${name}` }, files, use, [library])).toEqual([[3], [4]]);
});

test.each([
  ['p.cjs', 'module.exports = {};', /exports no function/],
  ['p.cjs', "require('absent');", /Cannot find module 'absent'/],
  ['p.cjs', 'process.exit(0);', /exited with status 0/],
  ['p.py', 'x = 1', /has no `def probe`/],
])('%s holding %s fails with the cause', async (name, text, cause) => {
  await expect(callAll({ call: `checks/${name}` }, { [`checks/${name}`]: text }, [1])).rejects.toThrow(cause);
});
