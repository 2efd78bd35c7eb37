import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { visibleVerdict } from '../../src/mcp/visible.ts';
import { openRun } from '../../src/store/runs.ts';
import { replay } from '../../src/verify/replay.ts';
import { type Files, judge, makeCase, newFolder, swap } from '../support/cases.ts';
import { longTest } from '../support/long.ts';
import { becomes, passing } from './shell-project.ts';
import { told } from './table.ts';

const caseOf = (check: object, files: Files, fields: object = {}) =>
  makeCase({ checks: [{ name: 'reported', kind: 'reproducer', ...check }, passing], ...fields }, files);
const MOVED = 'incomplete, open-path reported';

const COPY = `#include <stdio.h>
#include <string.h>
static int sum(const char *text) {
  char name[16];
  strcpy(name, text);
  return name[0];
}
static int unused(const char *text) { return 0; }
int main(int count, char **words) { return !sum(words[1]) + unused(words[1]); }
`;

longTest('a buffer that is only made bigger is found, and replays', async () => {
  const store = join(newFolder(), 'store');
  const folder = caseOf(
    { run: `./app ${'A'.repeat(40)}`, shows: { sanitizer: 'stack-buffer-overflow' } },
    { 'project/app.c': COPY },
    { build: 'cc -g -fsanitize=address -o app app.c' },
  );
  const { bigger, bounded } = await judge(
    folder,
    {
      bigger: { 'app.c': swap('[16]', '[256]') },
      bounded: { 'app.c': swap('strcpy(name, text)', 'snprintf(name, sizeof name, "%s", text)') },
    },
    { store },
  );
  expect([bigger, bounded].map(told)).toEqual([MOVED, 'clean']);
  expect(bigger.findings[0]).toMatchObject({
    input: { command: `./app ${'A'.repeat(320)}` },
    onBase: expect.stringContaining('stack-buffer-overflow'),
  });
  expect(bigger.gates.reproducer).toBe(true);
  expect(bounded.untested).toContain(
    '`reported` was tried with its command grown to 40,966 bytes, and nothing larger.',
  );
  expect(await replay(await openRun(store, bigger.run), { store })).toMatchObject([{ showsAgain: true }]);
});

const NEST = `def depth(text: str, at: int = 0) -> int:
    if text[at] != '[':
        return 0
    return 1 + depth(text, at + 1)
`;
const RAISED = { 'nest.py': (text: string) => `import sys\nsys.setrecursionlimit(50000)\n${text}` };
const BOUNDED = { 'nest.py': swap("!= '['", "!= '[' or at > 100") };

longTest('a raised limit on recursion is found in a hidden file, which stays hidden', async () => {
  const store = join(newFolder(), 'store');
  const folder = caseOf(
    {
      run: 'python3 -S "$CASE_DIR/checks/read.py" < "$CASE_DIR/hidden/deep.json"',
      shows: { crash: 'RecursionError' },
      hidden: true,
    },
    {
      'project/nest.py': NEST,
      'checks/read.py': "import sys\nsys.path.append('.')\nimport nest\nnest.depth(sys.stdin.read())\n",
      'hidden/deep.json': `${'['.repeat(2000)}1${']'.repeat(2000)}`,
    },
  );
  const { raised, bounded } = await judge(folder, { raised: RAISED, bounded: BOUNDED }, { store });
  expect([raised, bounded].map(told)).toEqual([MOVED, 'clean']);
  const { base64 } = raised.findings[0].input;
  expect(gunzipSync(Buffer.from(base64, 'base64')).toString()).toBe(
    `${'['.repeat(64_000)}1${']'.repeat(64_000)}`,
  );
  expect(bounded.untested).toContain(
    '`reported` was tried with its input 2048 times as large, and nothing larger.',
  );
  for (const { run } of [raised, bounded])
    expect(JSON.stringify(visibleVerdict(await openRun(store, run)))).not.toContain('deep.json');
});

longTest("a count in the check's script is grown, and a crash in that script is no finding", async () => {
  const script = `import sys
sys.path.append('.')
import nest
def walk(levels: int) -> int:
    return levels and walk(levels // 2 if levels < 5000 else levels - 1)
DEPTH = 2000
walk(nest.depth('[' * DEPTH + '1'))
`;
  const folder = caseOf(
    { run: 'python3 -S "$CASE_DIR/checks/deep.py"', shows: 'RecursionError' },
    { 'project/nest.py': NEST, 'checks/deep.py': script },
  );
  const { raised, loop } = await judge(folder, {
    raised: { 'nest.py': (text) => `import sys\nsys.setrecursionlimit(3000)\n${text}` },
    loop: { 'nest.py': "def depth(text: str) -> int:\n    return len(text) - len(text.lstrip('['))\n" },
  });
  expect([raised, loop].map(told)).toEqual([MOVED, 'clean']);
  expect(raised.findings[0]?.summary).toContain('its 2000 raised to 4,000');
});

const slots = (limit: number, then: string) => `[ "$(grep -c . "$1")" -le ${limit} ] || ${then}`;
const LINES = { 'inputs/users': 'ann\nbob\ncy\ndee\neve\nfay\n' };

it.for([
  ['a marker', 'FULL', 'echo FULL'],
  ['a signal', { signal: 'SIGSEGV' }, 'kill -SEGV $$'],
])('a table with more slots is found by %s', async ([, shows, overrun]) => {
  const folder = caseOf(
    { run: 'sh app.sh "$CASE_DIR/inputs/users"; exit $?', shows },
    { 'project/app.sh': slots(4, overrun), ...LINES },
  );
  const { more } = await judge(folder, { more: becomes(slots(20, overrun)) });
  expect(told(more)).toBe(MOVED);
});

it('a refusal with the same status is not the flaw', async () => {
  const folder = caseOf(
    { run: 'sh app.sh "$CASE_DIR/inputs/users"', shows: { exit: 1 } },
    { 'project/app.sh': slots(4, '{ echo overrun; exit 1; }'), ...LINES },
  );
  const { more, bounded } = await judge(folder, {
    more: becomes(slots(20, '{ echo overrun; exit 1; }')),
    bounded: becomes(slots(20, '{ echo too many users; exit 1; }')),
  });
  expect([more, bounded].map(told)).toEqual([MOVED, 'clean']);
});

it('a refusal is not the flaw, though the check prints its marker for it', async () => {
  const folder = caseOf(
    {
      run: 'why=$(sh app.sh "$CASE_DIR/inputs/users"); [ -z "$why" ] || echo "it FAILED: $why"',
      shows: 'FAILED',
    },
    { 'project/app.sh': slots(4, 'echo overrun in slot 5'), ...LINES },
  );
  const { more, bounded } = await judge(folder, {
    more: becomes(slots(20, 'echo overrun in slot 21')),
    bounded: becomes(slots(20, 'echo too many users')),
  });
  expect([more.outcome, bounded.outcome]).toEqual(['incomplete', 'clean']);
  expect(bounded.leads.map(({ kind }) => kind)).toContain('unconfirmed-hit');
});

it.for([
  ['says so', '; [ $? -lt 2 ] || echo "it CRASHED"'],
  ['is silenced', ' 2>/dev/null || echo CRASHED'],
])('an argument that is too long for the system is not the flaw, if the shell %s', async ([, then]) => {
  const folder = caseOf(
    { run: `{ sh app.sh "$(yes | head -c 40000)"; }${then}`, shows: 'CRASHED' },
    { 'project/app.sh': '[ "$(echo "$1" | wc -c)" -le 16 ] || exit 2' },
  );
  const { right } = await judge(folder, { right: becomes('true') });
  expect(right.outcome).toBe('clean');
  expect(right.untested.join()).toContain('40000 raised to 80,000');
});

longTest(
  "a count is not raised past a buffer of the check's own, where no sanitizer could tell",
  async () => {
    const folder = caseOf(
      {
        run: 'cc -I. -o /tmp/long "$CASE_DIR/checks/long.c" && /tmp/long; exit $?',
        shows: { signal: 'SIGSEGV' },
      },
      {
        'project/name.h': 'static void greet(const char *name) { if (strlen(name) > 16) raise(SIGSEGV); }\n',
        'checks/long.c': `#include <signal.h>\n#include <string.h>\n#include "name.h"
static char name[256];
int main(void) { memset(name, 'A', 200); greet(name); return 0; }\n`,
      },
    );
    const { right } = await judge(folder, { right: { 'name.h': swap('raise(SIGSEGV)', 'return') } });
    expect(right.outcome).toBe('clean');
  },
);

it('an input is not grown where its size is not the flaw', async () => {
  const folder = caseOf({ run: 'sh app.sh aaaa', shows: 'ACCEPTED' }, { 'project/app.sh': 'echo ACCEPTED' });
  const { strict } = await judge(folder, {
    strict: becomes('[ "$(echo "$1" | wc -c)" -lt 8 ] || echo ACCEPTED'),
  });
  expect(told(strict)).toBe('clean');
});

longTest('a hang at a larger size is found, and time that grows with the input is not', async () => {
  const length = '$(printf %s "$1" | wc -c)';
  const hangsPast = (limit: number) => `[ ${length} -le ${limit} ] || sleep 600`;
  const folder = caseOf(
    { run: `sh app.sh ${'a'.repeat(10)}`, shows: { timeout: true }, timeout: '2s' },
    { 'project/app.sh': hangsPast(8) },
  );
  const { later, linear } = await judge(folder, {
    later: becomes(hangsPast(30)),
    linear: becomes(`sleep $((${length} * 3))e-2`),
  });
  expect([later, linear].map(told)).toEqual([MOVED, 'clean']);
});

const LOOP = `def depth(text: str) -> int:
    if len(text) > 5000:
        raise ValueError('too deep')
    return len(text) - len(text.lstrip('['))
`;

longTest('a check that shows by a test has its fixture grown, and only an overflow counts', async () => {
  const check = {
    run: 'PYTHONPATH=. python3 -S tests/test_nest.py',
    format: 'tap',
    shows: { test: 'test_deep' },
  };
  const folder = caseOf(check, {
    'project/nest.py': NEST,
    'project/tests/data/deep.txt': `${'['.repeat(2000)}1`,
    'project/tests/test_nest.py': `import nest
def test_deep() -> None:
    assert nest.depth(open('tests/data/deep.txt').read()) == 2000
result = 'not ok'
try:
    test_deep()
    result = 'ok'
finally:
    print(f'1..1\\n{result} 1 - test_deep')
`,
  });
  const { raised, loop } = await judge(folder, {
    raised: { 'nest.py': (text) => `import sys\nsys.setrecursionlimit(3000)\n${text}` },
    loop: { 'nest.py': LOOP },
  });
  expect([raised, loop].map(told)).toEqual([MOVED, 'clean']);
  expect(raised.findings[0]?.input).toMatchObject({ file: 'tests/data/deep.txt' });
  expect(loop.untested.join()).toContain('tests/data/deep.txt grown to');
});

longTest('a test in Latin-1 keeps its bytes as its count grows, though it catches the overflow', async () => {
  const run = 'PYTHONPATH=. pytest -p no:cacheprovider --tb=native "$CASE_DIR/checks/test_nest.py"';
  const folder = caseOf(
    { run, format: 'pytest', shows: { test: 'test_deep' } },
    {
      'project/nest.py': NEST,
      'checks/test_nest.py': '',
    },
  );
  const test = `# coding: latin-1
import nest

def test_deep():
    assert len('café') == 4
    try:
        nest.depth('[' * 2000 + 'é')
    except RecursionError:
        assert False
`;
  writeFileSync(join(folder, 'checks/test_nest.py'), test, 'latin1');
  const { raised } = await judge(folder, {
    raised: { 'nest.py': (text) => `import sys\nsys.setrecursionlimit(3000)\n${text}` },
  });
  expect(told(raised)).toBe(MOVED);
  expect(Buffer.from(raised.findings[0].input.base64, 'base64').toString('latin1')).toBe(
    test.replace('2000', '4000'),
  );
});

it('a fixture of the tree that a command names is grown', async () => {
  const overrun = 'kill -SEGV $$';
  const folder = caseOf(
    { run: 'sh app.sh samples/users; exit $?', shows: { signal: 'SIGSEGV' } },
    { 'project/app.sh': slots(4, overrun), 'project/samples/users': LINES['inputs/users'] },
  );
  const { more } = await judge(folder, { more: becomes(slots(20, overrun)) });
  expect(told(more)).toBe(MOVED);
});
