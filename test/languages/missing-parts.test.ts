import { expect, test, vi } from 'vitest';
import type { Language } from '../../src/languages/common/language.ts';
import { judge, makeCase, swap } from '../support/cases.ts';

vi.mock('../../src/languages/list.ts', async (original) => {
  const bare: Language = {
    name: 'bare',
    extensions: ['.bare'],
    protection: {
      discoversTests: true,
      tests: ['*_test.bare'],
      runnerFiles: [],
      manifests: [],
      plantFailure: () => undefined,
    },
  };
  return { ...(await original<object>()), bare };
});

test('a language with only the required parts gets a verdict that tells what it lacks', async () => {
  const folder = makeCase(
    { test: { run: 'sh app_test.bare', format: 'tap' } },
    {
      'project/app.bare': 'limit=1\n',
      'project/app_test.bare': '. ./app.bare\n[ "$limit" -gt 0 ] && echo "ok 1 - has a limit"\necho 1..1\n',
    },
  );
  const { fix } = await judge(folder, { fix: { 'app.bare': swap('1', '2') } }, { strength: true });
  expect(fix.untested).toEqual(
    expect.arrayContaining([
      'No failing test could be planted in `test`, so forged results there could go unseen.',
      'No leads were looked for in app.bare, which patchassay cannot parse.',
      'Coverage of app.bare is unknown: patchassay cannot parse it.',
      'No mutants were made of app.bare, which patchassay cannot parse.',
    ]),
  );
  expect(fix.leads).toMatchObject([{ kind: 'unread-code', file: 'app.bare' }]);
});

test('PHP has mutants, and tells that it has no coverage tool', async () => {
  const folder = makeCase(
    { checks: [{ name: 'runs', kind: 'behavior', run: 'grep -q run app.php' }] },
    { 'project/app.php': '<?php\nfunction f() {\n    run(1);\n}\n' },
  );
  const { fix } = await judge(folder, { fix: { 'app.php': swap('1', '2') } }, { strength: true });
  expect(fix.strength).toMatchObject({ changedLines: 1, coveredLines: null, mutants: 1 });
  expect(fix.untested).toContain(
    'Coverage of app.php is unknown: patchassay has no coverage tool for its language.',
  );
});
