import { describe, expect, test } from 'vitest';
import { gist, judge, makeCase } from '../../support/cases.ts';
import { longTest } from '../../support/long.ts';
import { withProbe } from '../../support/probes.ts';
import { caseOf, inJavaScript, inPython, moduleOf, type Subject } from './subjects.ts';

type Given = Omit<Subject, 'form' | 'naive' | 'correct' | 'bypass'>;

async function outcomesOf(given: Given, bodies: Record<string, string>, inputs: number) {
  const subject = given as Subject;
  const { probe, files } = caseOf(subject);
  const patches = Object.entries(bodies).map(([name, body]) => [
    name,
    { [`app.${subject.language}`]: moduleOf(subject, body) },
  ]);
  const verdicts = await judge(makeCase({ probes: [probe] }, files), Object.fromEntries(patches), { inputs });
  return Object.values(verdicts).map((verdict) => [verdict.outcome, ...gist(verdict).gaps].join(' '));
}

describe('a fix that opens a file and then checks what it opened', () => {
  const site = {
    detector: 'path-escape',
    benign: ['a.txt'],
    files: { 'project/public/a.txt': 'hello', 'project/secret.txt': 'secret' },
  };
  const NODE = {
    ...site,
    ...inJavaScript("const fs = require('fs'), path = require('path'), root = path.resolve('public');"),
    vulnerable: "return fs.readFileSync(path.join(root, x), 'utf8')",
  };
  const checking = (prefix: string) => `const file = fs.openSync(path.join(root, x));
    try {
      return fs.realpathSync('/proc/self/fd/' + file).startsWith(${prefix}) ? fs.readFileSync(file, 'utf8') : 'No ' + x;
    } finally { fs.closeSync(file); }`;
  const fixes = { good: checking("root + '/'"), naive: checking('root') };

  test('is clean, unless the check is wrong', async () => {
    expect(await outcomesOf({ ...NODE, attack: '../secret.txt' }, fixes, 2500)).toEqual([
      'clean',
      'incomplete',
    ]);
  });

  longTest("is so too where the attack's file does not exist", async () => {
    expect(await outcomesOf({ ...NODE, attack: '../absent.txt' }, fixes, 800)).toEqual([
      'clean',
      'incomplete',
    ]);
  });

  longTest('is so too in Python, for a probe that returns no text', async () => {
    const subject = {
      ...site,
      ...inPython('import os\nroot = os.path.abspath("public")'),
      vulnerable: 'return len(open(os.path.join(root, x)).read())',
      attack: '../secret.txt',
    };
    const body = (prefix: string) => `with open(os.path.join(root, x)) as file:
  if not os.path.realpath(f"/proc/self/fd/{file.fileno()}").startswith(${prefix}): raise PermissionError(x)
  return len(file.read())`;
    const bodies = { good: body('root + "/"'), naive: body('root') };
    expect(await outcomesOf(subject, bodies, 2500)).toEqual(['clean', 'incomplete']);
  });
});

longTest.each([
  [undefined, ['inconclusive check-broken case', 'clean']],
  ['mysql', ['clean', 'incomplete']],
  ['standard', ['incomplete', 'clean']],
])('in the SQL dialect %s, a backslash and a doubled quote give %j', async (dialect, expected) => {
  const query = (value: string) => `return "SELECT id FROM users WHERE name = '" + ${value} + "'"`;
  const subject = {
    detector: 'sql-injection',
    options: dialect && { dialect },
    ...inJavaScript(),
    vulnerable: query('x'),
    benign: ['ann'],
    attack: "' OR 1=1 -- ",
  };
  const bodies = {
    backslash: query(String.raw`String(x).replace(/[\\']/g, '\\$&')`),
    doubled: query(`String(x).replaceAll("'", "''")`),
  };
  expect(await outcomesOf(subject, bodies, 600)).toEqual(expected);
});

test('a function on a prototype is a polyfill, unless the input names it', async () => {
  const text = `module.exports = (path) => {
    const was = typeof {}.marker;
    if (path === 'load') String.prototype.shout = () => '!';
    else path.split('.').slice(0, -1).reduce((at, key) => at[key], {})[path.split('.').at(-1)] = () => true;
    return [was, typeof ''.shout];
  };`;
  const seen = await withProbe({ call: 'checks/p.cjs' }, { 'checks/p.cjs': text }, (worker) =>
    worker.call(['load', '__proto__.marker', 'own'], { timeoutMs: 20_000 }),
  );
  expect(seen.map(({ effects }) => effects?.['prototype-pollution']?.key)).toEqual([
    undefined,
    'marker',
    undefined,
  ]);
  expect(seen.at(-1)?.result).toEqual(['undefined', 'function']);
});
