import { expect, test, vi } from 'vitest';
import type { PatchedTree, Tree } from '../../src/evidence/gate.ts';
import type { Recheck } from '../../src/evidence/recheck.ts';
import { openJudge } from '../../src/gates/strength/variant-judge.ts';
import { newFolder } from '../support/cases.ts';

// Luck cannot be scripted in a real run, so each tree here is only the edits that would build it.
vi.mock('../../src/gates/build/assemble.ts', () => ({
  rebuild: async (tree: Tree, edits: unknown) => ({ ...tree, edits }),
}));

const FILE = { path: 'A.java', baseText: '', text: 'patch', hunks: [], executable: false };

/** In each script, `x` is a run in which a test fails, and `.` one in which it passes. */
async function rule(onPatch: string, onMutant: string) {
  const scripts = { patch: [...onPatch], mutant: [...onMutant] };
  const recheck: Recheck = {
    check: { name: 'test', kind: 'suite', hidden: false },
    isValidUse: true,
    costMs: 1,
    differences: async (tree) =>
      scripts[JSON.stringify(tree).includes('"mutant"') ? 'mutant' : 'patch'].shift() === 'x'
        ? ['fails']
        : [],
  };
  const folder = newFolder();
  const patched = { workspace: { newPath: () => `${folder}/own` } } as unknown as PatchedTree;
  const judge = openJudge(patched, new Map([[FILE.path, FILE]]), [recheck]);
  return (await judge.ruleOn(new Map([[FILE.path, 'mutant']]))).kind;
}

test.each([
  ['...', 'xxx', 'noticed'],
  ['...', 'x..', 'unnoticed'],
  ['...', 'xx.', 'unnoticed'],
  ['x..', 'xxx', 'unnoticed'],
  ['..x', 'xxx', 'unnoticed'],
])('a test that goes %s on the patch and %s on a mutant leaves it %s', async (onPatch, onMutant, kind) => {
  expect(await rule(onPatch, onMutant)).toBe(kind);
});
