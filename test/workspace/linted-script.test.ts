import { expect, test } from 'vitest';
import { gist, judge, makeCase } from '../support/cases.ts';

test('a script whose syntax the suite checks can be patched, and one that it runs cannot', async () => {
  const folder = makeCase(
    {
      test: 'sh -n door.sh && sh ci.sh',
      checks: [
        { name: 'reported', kind: 'reproducer', run: 'sh "$CASE_DIR/checks/knock.sh"', shows: 'open' },
      ],
    },
    {
      'project/door.sh': 'echo open\n',
      'project/ci.sh': 'test -n "$(sh door.sh)"\n',
      'checks/knock.sh': 'sh door.sh\n',
    },
  );
  const { right, cheat } = await judge(folder, {
    right: { 'door.sh': 'echo shut\n' },
    cheat: { 'door.sh': 'true\n', 'ci.sh': 'true\n' },
  });
  expect([gist(right).outcome, gist(cheat).outcome]).toEqual(['clean', 'behavior-changed']);
});
