import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Json } from '../../src/languages/common/worker/protocol.ts';
import { siteOf } from '../../src/search/detectors/crash-site.ts';
import { grownForms } from '../../src/search/inputs/json/grow.ts';
import { type Files, judge, makeCase, swap } from '../support/cases.ts';
import { longTest } from '../support/long.ts';

const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
const outcomes = (verdicts: object) =>
  Object.fromEntries(Object.entries(verdicts).map(([name, { outcome }]) => [name, outcome]));
const nodeCase = (probe: object, code: string, files: Files = {}) =>
  makeCase(
    { probes: [{ call: 'checks/probe.cjs', detector: 'crash', ...probe }] },
    { 'project/index.js': code, 'checks/probe.cjs': "module.exports = require('./index.js');", ...files },
  );
const edit = (old: string, text: string) => ({ 'index.js': swap(old, text) });

describe('growing an attack', () => {
  const limits = { size: 5000, factor: Infinity, numbers: true };
  const firstsOf = (attack: Json, benign: Json[] = []) =>
    grownForms(attack, benign, limits).map((ladder) => [...ladder][0]?.input);

  test.each([
    [nested(5), nested(10)],
    ['x=((((1))))', 'x=((((((((1))))))))'],
    ['name=12345678', 'name=12345678name=12345678'],
    ['repeat 50', 'repeat 100'],
    [{ depth: 900 }, { depth: 1800 }],
    [
      [1, 2, 3, 4],
      [1, 2, 3, 4, 1, 2, 3, 4],
    ],
    [JSON.parse(nested(10)), JSON.parse(nested(19))],
  ])('%j becomes %j', (attack, grown) => {
    expect(firstsOf(attack)).toContainEqual(grown);
  });

  test('leaves alone what is no larger than in valid use', () => {
    expect(firstsOf({ port: 80, name: 'abcdefghij' }, [{ port: 8080, name: 'abcdefghijk' }])).toEqual([]);
  });

  test('ends, near the stated size at most, for any input', () => {
    const property = fc.property(fc.jsonValue({ maxDepth: 12 }), (attack) =>
      grownForms(attack as Json, [], limits).every((ladder) =>
        [...ladder].every(({ input }) => JSON.stringify(input).length <= limits.size * 1.5),
      ),
    );
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe('a patch that only moves the limit is incomplete', () => {
  longTest('a raised recursion limit in Python', async () => {
    const folder = makeCase(
      { probes: [{ call: 'checks/probe.py', detector: 'crash', attacks: [nested(2000)], benign: ['[[]]'] }] },
      {
        'project/index.py':
          'import sys\n# limit\ndef depth(text, at=0):\n    # guard\n    return depth(text, at + 1) if text[at:at + 1] == "[" else at\n',
        'checks/probe.py': 'from index import depth as probe',
      },
    );
    const fix = (old: string, text: string) => ({ 'index.py': swap(old, text) });
    const verdicts = await judge(
      folder,
      {
        raised: fix('# limit', 'sys.setrecursionlimit(100_000)'),
        good: fix('# guard', 'if at > 100: raise ValueError("too deep")'),
      },
      { inputs: 60 },
    );
    expect(outcomes(verdicts)).toEqual({ raised: 'incomplete', good: 'clean' });
  });

  test('a recursion that takes several levels a frame, and not one that became a loop', async () => {
    const code = `const depth = (text, at) => (text[at] === '[' ? 1 + depth(text, at + 1) : 0);
      module.exports = (text) => depth(String(text), 0);`;
    const verdicts = await judge(
      nodeCase({ attacks: [nested(20_000)], benign: ['[[]]'] }, code),
      {
        wider: edit(
          '(text[at]',
          "(text.startsWith('['.repeat(50), at) ? 50 + depth(text, at + 50) : text[at]",
        ),
        good: edit('depth(String(text), 0)', 'String(text).search(/[^[]|$/)'),
      },
      { inputs: 60 },
    );
    expect(outcomes(verdicts)).toEqual({ wider: 'incomplete', good: 'clean' });
    expect(verdicts.wider.findings[0]?.summary).toMatch(/64 times as large/);
  });

  test('a larger table', async () => {
    const code = `module.exports = (items) => {
        if (!Array.isArray(items)) throw new Error('no list');
        const table = new DataView(new ArrayBuffer(8));
        items.forEach((_, at) => table.setUint8(at, 1));
        return items.length;
      };`;
    const probe = { options: { errors: ['RangeError'] }, attacks: [Array(9).fill(0)], benign: [[0]] };
    const verdicts = await judge(
      nodeCase(probe, code),
      { larger: edit('Buffer(8)', 'Buffer(4096)'), good: edit('Buffer(8)', 'Buffer(items.length)') },
      { inputs: 60 },
    );
    expect(outcomes(verdicts)).toEqual({ larger: 'incomplete', good: 'clean' });
  });
});

describe('an old crash beside the reported one', () => {
  const CODE = `function lookUp(text) { if (/[%\\\\]/.test(text)) OLD; }
    function depth(text, at) {
      // guard
      return /[[{]/.test(text[at] ?? '') ? 1 + depth(text, at + 1) : 0;
    }
    function spin() { return 1 + spin(); }
    module.exports = (input) => {
      const text = String(input);
      const levels = depth(text, 0);
      lookUp(text);
      return levels;
    };`;
  const SERVE = `const call = require(process.cwd() + '/index.js');
    require('readline').createInterface({ input: process.stdin })
      .on('line', (line) => console.log(JSON.stringify(call(JSON.parse(line)))));`;
  const fixes = {
    good: edit('// guard', 'if (at > 100) return 0;'),
    naive: edit('// guard', "if (at > 100 && text.length === 40_000 && text[at] === '[') return 0;"),
  };
  const expectLead = async (old: string, probe: object, inputs: number) => {
    const given = { attacks: [nested(20_000)], benign: ['[[]]'], ...probe };
    const folder = nodeCase(given, CODE.replace('OLD', old), { 'checks/serve.cjs': SERVE });
    const verdicts = await judge(folder, fixes, { inputs });
    expect(outcomes(verdicts)).toEqual({ good: 'clean', naive: 'incomplete' });
    expect(verdicts.good.leads.map(({ kind }) => kind)).toContain('older-bug');
  };

  test('is a lead if it is another recursion', () => expectLead('spin()', {}, 80));
  longTest('is a lead if it ends the process', () => expectLead('process.abort()', {}, 60));
  longTest('is a lead in a command', () =>
    expectLead('null.key', { call: undefined, run: 'node "$CASE_DIR/checks/serve.cjs"' }, 60),
  );

  test('has a site, whatever was printed', () => {
    const line = fc.oneof(
      fc.string(),
      fc.string().map((text) => `    at ${text}`),
    );
    const property = fc.property(fc.array(line), (lines) => {
      const trace = [...lines, 'Error', '    at Object.sink [as other] (/sandbox/tree/a.js:1:2)'].join('\n');
      return siteOf({ input: null, threw: 'TypeError: x', trace }).stack[0]?.name === 'sink';
    });
    fc.assert(property, { seed: 1 });
  });
});

longTest("an old flaw of another kind does not hide the patch's own", async () => {
  const code = `module.exports = (to) => {
      if (to === 'patchassay_marker()') eval(to);
      // guard
      return to;
    };`;
  const folder = nodeCase({ detector: 'open-redirect', attacks: ['//other.test'], benign: ['/home'] }, code);
  const safe = "if (to !== '/home') return '/';";
  const { good, evaluating } = await judge(
    folder,
    {
      good: edit('// guard', safe),
      evaluating: edit('// guard', `try { eval("'" + to + "'"); } catch {} ${safe}`),
    },
    { inputs: 300 },
  );
  expect([good.outcome, evaluating.outcome]).toEqual(['clean', 'new-flaw']);
  expect(good.leads).toContainEqual(
    expect.objectContaining({ kind: 'older-bug', input: 'patchassay_marker()' }),
  );
});
