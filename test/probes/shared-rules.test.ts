import { expect, test } from 'vitest';
import { combine } from '../../src/evidence/evidence.ts';
import type { Tree } from '../../src/evidence/gate.ts';
import { stillMissing } from '../../src/search/claims/cut-short.ts';
import { openDetectors } from '../../src/search/detectors/open-detectors.ts';
import type { InputRun } from '../../src/search/drivers/batch.ts';
import { fileDriver, observed } from '../../src/search/drivers/file.ts';
import type { Program } from '../../src/search/drivers/program.ts';
import type { FindingKind, Gap } from '../../src/verdict/verdict.ts';

test('detectors judge a file: a crash and a hang are hits, and a refusal is not', async () => {
  const base = { workspace: { case: { workdir: '.' } } } as Tree;
  const open = openDetectors(base, fileDriver({} as Program), { options: {}, attacks: [] });
  const detect = await open.prepareDetectors([]);
  const ended = (ending: InputRun['ending'], ...crashes: [tool: string, type: string][]) =>
    observed('a', {
      ending,
      stdout: '',
      stderr: '',
      output: '',
      inputAfter: 'a',
      crashes: crashes.map(([tool, type]) => ({ tool, type, stack: [], excerpt: '' })),
    });
  const hits = await detect([
    ended({ kind: 'exited', status: 0 }),
    ended({ kind: 'exited', status: 1 }),
    ended({ kind: 'exited', status: 101 }, ['rust', 'panic']),
    ended({ kind: 'exited', status: 1 }, ['address', 'heap-buffer-overflow']),
    ended({ kind: 'stopped', limit: 'time' }, ['process', 'timeout']),
  ]);
  const names = hits.map((some) => some.map(({ detector }) => detector.name));
  expect(names).toEqual([[], [], [], ['crash'], ['slow-input']]);
});

test('a search that was cut short leaves open what its findings do not settle', () => {
  const gap: Gap = { code: 'timeout', blame: 'patch', summary: '', affects: ['closed', 'noNewFlaw'] };
  const found = (kind: FindingKind) => combine({ findings: [{ kind, summary: '', proof: '' }] });
  expect(stillMissing([gap], combine())).toEqual([gap]);
  expect(stillMissing([gap], found('new-flaw'))).toEqual([]);
  expect(stillMissing([gap], found('open-path'), ['open-path'])).toEqual([]);
  expect(stillMissing([gap], found('new-flaw'), ['open-path'])).toEqual([{ ...gap, affects: ['closed'] }]);
});
