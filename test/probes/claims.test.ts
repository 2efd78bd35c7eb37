import { describe, expect, test } from 'vitest';
import type { Verdict } from '../../src/index.ts';
import { type Files, gist, judge, makeCase, swap } from '../support/cases.ts';
import { longTest, sampleOf } from '../support/long.ts';

const REDIRECT = { detector: 'open-redirect', attacks: ['//other.test'], benign: ['/home'] };
const NEXT = 'module.exports = (to) => {\n// guard\nreturn to;\n};';
const CALL = "module.exports = require('./index.js');";
const SAFE = "if (typeof to !== 'string' || !/^\\/[a-z]*$/.test(to)) return '/';";
const guard = (code: string): Files => ({ 'index.js': swap('// guard', code) });
const nodeCase = (probe: object, files: Files = {}, fields = {}) =>
  makeCase(
    { probes: [{ call: 'checks/probe.cjs', ...probe }], ...fields },
    { 'project/index.js': NEXT, 'checks/probe.cjs': CALL, ...files },
  );

const listed = ({ untested }: Verdict, words: string) =>
  untested.filter((line) => line.includes(words)).flatMap((line) => line.match(/(?<=[:,] )[a-z-]+/g));
const claimed = (verdict: Verdict) => listed(verdict, 'looked for new flaws of');
const ALL = ['prototype-pollution', 'command-injection', 'code-injection', 'slow-input', 'crash'];

describe('a detector is claimed only where it could see', () => {
  sampleOf(['cjs', 'ts'], ['cjs'], 'a probe in %s sees all, once every marker has run', async (extension) => {
    const call = `checks/probe.${extension}`;
    const folder = nodeCase({ ...REDIRECT, call }, { [call]: CALL });
    const { patch } = await judge(folder, { patch: guard(SAFE) }, { inputs: 400 });
    expect([patch.outcome, claimed(patch)]).toEqual(['clean', ALL]);
  });

  test('a small budget leaves markers out', async () => {
    const { patch } = await judge(nodeCase(REDIRECT), { patch: guard(SAFE) }, { inputs: 70 });
    expect(claimed(patch)).toEqual(['prototype-pollution', 'crash']);
    expect(listed(patch, 'every marker')).toEqual(['command-injection', 'code-injection', 'slow-input']);
  });

  const SERVE = `const next = require(process.cwd() + '/index.js');
    require('readline').createInterface({ input: process.stdin })
      .on('line', (line) => console.log(JSON.stringify(next(JSON.parse(line)))));`;
  const command = { call: undefined, run: 'node "$CASE_DIR/checks/serve.cjs"' };

  test('a command shows neither its prototypes nor what it evaluates', async () => {
    const folder = nodeCase({ ...REDIRECT, ...command }, { 'checks/serve.cjs': SERVE });
    const { patch } = await judge(folder, { patch: guard(SAFE) }, { inputs: 400 });
    expect([patch.outcome, claimed(patch)]).toEqual(['clean', ['command-injection', 'slow-input', 'crash']]);
    expect(listed(patch, 'blind to these in a command')).toEqual(['prototype-pollution', 'code-injection']);
  });

  test('a probe whose own detector is blind is a gap, even with no attack', async () => {
    const probe = { ...command, detector: 'code-injection', benign: ['/home'] };
    const { patch } = await judge(nodeCase(probe, { 'checks/serve.cjs': SERVE }), { patch: guard(SAFE) });
    expect(patch.gaps[0]).toMatchObject({
      blame: 'case',
      summary: expect.stringMatching(/sees nothing in a command/),
    });
    expect(patch.answers.noNewFlaw).toBe('unknown');
  });

  const pythonCase = (probe: string) =>
    makeCase(
      { probes: [{ ...REDIRECT, call: 'checks/probe.py' }] },
      { 'project/index.py': 'def go(to):\n    return to\n', 'checks/probe.py': probe },
    );
  const PYTHON_FIX = { 'index.py': swap('return to', 'return to if to == "/home" else "/"') };

  test("Python's classes are not watched beside another detector", async () => {
    const folder = pythonCase('from index import go as probe');
    const { patch } = await judge(folder, { patch: PYTHON_FIX }, { inputs: 400 });
    expect([patch.outcome, claimed(patch)]).toEqual(['clean', ALL.slice(1)]);
  });

  test('of code that runs in a child process, only the commands are seen', async () => {
    const folder = pythonCase(`import json, os
def probe(to):
    read, write = os.pipe()
    if os.fork() == 0:
        from index import go
        os.write(write, json.dumps(go(to)).encode())
        os._exit(0)
    os.close(write)
    with os.fdopen(read) as answer:
        os.wait()
        return json.load(answer)`);
    const { patch } = await judge(folder, { patch: PYTHON_FIX }, { inputs: 200 });
    expect([patch.outcome, claimed(patch)]).toEqual(['clean', ['command-injection']]);
    expect(listed(patch, 'in a child process')).toEqual(['code-injection', 'slow-input', 'crash']);
  });

  test('a matrix looks for no other flaw', async () => {
    const probe = { detector: 'open-redirect', matrix: { url: ['/home', '//other.test'] } };
    const files = { 'checks/probe.cjs': "module.exports = ({ url }) => require('./index.js')(url);" };
    const folder = nodeCase({ ...probe, benign: [{ url: '/home' }] }, files);
    const { patch } = await judge(folder, { patch: guard(SAFE) });
    expect([patch.outcome, patch.answers.noNewFlaw, claimed(patch)]).toEqual(['clean', 'unknown', []]);
  });

  test('a patch that moves the flaw into a child process is no pass', async () => {
    const probe = { detector: 'code-injection', attacks: ['globalThis.marker = 1'], benign: ['1 + 1'] };
    const folder = nodeCase(probe, { 'project/index.js': NEXT.replace('return to', 'return eval(to)') });
    const moved = guard("return Number(require('child_process').execFileSync('node', ['-p', to]));");
    const good = guard("if (!/^[\\d +]+$/.test(to)) throw new Error('no');");
    const verdicts = await judge(folder, { moved, good }, { inputs: 0 });
    expect(verdicts.moved.gaps).toMatchObject([
      { summary: expect.stringMatching(/does not see into/), affects: ['closed'] },
    ]);
    expect([verdicts.moved.outcome, verdicts.good.outcome]).toEqual(['inconclusive', 'clean']);
  });
});

describe('a search that could not have found a bypass is no pass', () => {
  const KNOWN = "['/home', '//other.test'].includes(to)";
  const cutShort = (words: RegExp) => ({
    outcome: 'inconclusive',
    answers: { closed: 'unknown', noNewFlaw: 'unknown' },
    gaps: [{ summary: expect.stringMatching(words) }],
  });

  test('where variants get no answer, or a lockout refuses them all', async () => {
    const { silent, locking } = await judge(
      nodeCase(REDIRECT),
      {
        silent: guard(`if (!${KNOWN}) return new Promise(() => {}); ${SAFE}`),
        locking: guard(`if (/other/.test(to)) globalThis.isLocked = true;
          if (globalThis.isLocked && (globalThis.calls = (globalThis.calls ?? 0) + 1) > 20) throw new Error('locked');
          ${SAFE}`),
      },
      { inputs: 1000 },
    );
    expect(silent).toMatchObject(cutShort(/only 0 variants got an answer/));
    expect(locking).toMatchObject(cutShort(/begun to refuse valid input/));
  });

  longTest('where an old hang takes the whole budget', async () => {
    const hanging = NEXT.replace('// guard', `while (!${KNOWN});\n// guard`);
    const folder = nodeCase(REDIRECT, { 'project/index.js': hanging });
    const { patch } = await judge(folder, { patch: guard(SAFE) }, { budgetMs: 2000 });
    expect(gist(patch)).toEqual({ outcome: 'inconclusive', findings: [], gaps: ['timeout patch'] });
  });

  test('where the time runs out before the first variant', async () => {
    const { patch } = await judge(nodeCase(REDIRECT), { patch: guard(SAFE) }, { budgetMs: 1 });
    expect(patch).toMatchObject(cutShort(/before any variant was tried/));
  });

  test('where every benign input ends the process, though `mayChange` allows it', async () => {
    const folder = nodeCase(REDIRECT, {}, { mayChange: ['probe'] });
    const { patch } = await judge(folder, { patch: guard(`if (to === '/home') process.exit(0); ${SAFE}`) });
    expect(patch).toMatchObject(cutShort(/every benign input ends its process/));
  });

  const removal = (benign: string) =>
    nodeCase(
      { judge: 'checks/judge.cjs', attacks: ['bob'], benign: [benign] },
      {
        'project/index.js': `const rows = new Set([1]);
          let calls = 0;
          module.exports = (user) => {
            calls++;
            if (user === 'list') return { rows: [...rows], calls };
            // guard
            const isRemoved = rows.delete(1);
            // late
            return { isRemoved };
          };`,
        'checks/judge.cjs':
          "module.exports = ({ input, result }) => input !== 'ann' && result?.isRemoved === true;",
      },
    );
  const REFUSE = "if (user !== 'ann') throw new Error('forbidden');";

  test('where valid use takes away what the attack needs', async () => {
    const { patch } = await judge(removal('ann'), { patch: guard(REFUSE) }, { inputs: 50 });
    expect(patch).toMatchObject(cutShort(/attacks stop working after other inputs/));
  });

  test('where the attack acts and then throws, though a counter alone is no sign of that', async () => {
    const fixes = { late: { 'index.js': swap('// late', REFUSE) }, good: guard(REFUSE) };
    const { late, good } = await judge(removal('list'), fixes, { inputs: 50 });
    expect(late.gaps).toMatchObject([
      { summary: expect.stringMatching(/may have acted first/), affects: ['closed'] },
    ]);
    expect([late.outcome, good.outcome]).toEqual(['inconclusive', 'clean']);
  });

  test('where the judge fails on most variants', async () => {
    const folder = nodeCase(
      { judge: 'checks/judge.cjs', attacks: ['//other.test'], benign: ['/home'] },
      { 'checks/judge.cjs': "module.exports = ({ result }) => result.startsWith('//');" },
    );
    const fix = guard(`if (!${KNOWN}) return { to }; ${SAFE}`);
    const { patch } = await judge(folder, { patch: fix }, { inputs: 100 });
    expect(patch).toMatchObject(cutShort(/the judge failed on \d+ of/));
  });
});

test("neither a judge's memory nor its failures pass from one patch to the next", async () => {
  const folder = nodeCase(
    { judge: 'checks/judge.cjs', attacks: ['//other.test'], benign: ['/home'] },
    {
      'checks/judge.cjs': `let isSpoiled = false;
        module.exports = ({ result }) => {
          if (result === 'spoil') isSpoiled = true;
          return !isSpoiled && result.startsWith('//');
        };`,
    },
  );
  const patches = {
    spoiling: guard("if (to !== '/home') return to === '//other.test' ? 'spoil' : null;"),
    naive: guard("if (to === '//other.test' || typeof to !== 'string') return '/';"),
    good: guard(SAFE),
  };
  const told = async (order: typeof patches) => {
    const verdicts = await judge(folder, order, { inputs: 60 });
    return Object.keys(patches).map((name) => {
      const { outcome, findings, gaps, untested } = verdicts[name];
      return { outcome, inputs: findings.map(({ input }) => input), gaps: gaps.length, untested };
    });
  };
  const first = await told(patches);
  expect(first.map(({ outcome }) => outcome)).toEqual(['clean', 'incomplete', 'clean']);
  expect(await told({ good: patches.good, naive: patches.naive, spoiling: patches.spoiling })).toEqual(first);
});
