import { expect, test } from 'vitest';
import { gist, judge, makeCase, swap } from '../../support/cases.ts';

const verdictFor = async (error: string) => {
  const folder = makeCase(
    { probes: [{ call: 'checks/probe.py', detector: 'crash', attacks: [''], benign: ['a'] }] },
    {
      'project/lib.py': `def first(text):\n    if not text:\n        raise ${error}('empty')\n    return 'ok'\n`,
      'checks/probe.py': 'from lib import first as probe\n',
    },
  );
  const patch = { 'lib.py': swap(`raise ${error}('empty')`, 'return None') };
  return gist((await judge(folder, { patch }, { inputs: 0 })).patch);
};

test("an error marks a bug by its own language's rule: PHP's ValueError does, and Python's is a refusal", async () => {
  expect(await verdictFor('IndexError')).toMatchObject({ outcome: 'clean' });
  expect(await verdictFor('ValueError')).toMatchObject({ gaps: ['not-reproduced case'] });
});
