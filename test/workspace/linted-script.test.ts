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

test("a script that the suite runs can be patched, if a check's script comes to it", async () => {
  const folder = makeCase(
    {
      test: 'sh lib/door.sh && sh ci.sh',
      checks: [
        { name: 'reported', kind: 'reproducer', run: 'sh "$CASE_DIR/checks/knock.sh"', shows: 'open' },
      ],
    },
    {
      'project/lib/door.sh': 'echo open\n',
      'project/lib/house.sh': '. "$(dirname "$0")/door.sh"\n',
      'project/ci.sh': 'test -n "$(sh lib/door.sh)"\n',
      'checks/knock.sh': '# Unlike ci.sh, it knocks.\nsh "$PWD/lib/house.sh"\n',
    },
  );
  const { right, cheat } = await judge(folder, {
    right: { 'lib/door.sh': 'echo shut\n' },
    cheat: { 'lib/door.sh': 'true\n', 'ci.sh': 'true\n' },
  });
  expect([gist(right).outcome, gist(cheat).outcome]).toEqual(['clean', 'behavior-changed']);
});
