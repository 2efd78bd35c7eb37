import { Command } from '@commander-js/extra-typings';
import { expect, it } from 'vitest';
import { refuseRepeats } from '../../src/cli/options.ts';
import { newFolder } from '../support/cases.ts';
import { patchassay } from '../support/cli.ts';

const run = (line: string) => patchassay(line.split(' '), { cwd: newFolder() });

it.each([
  ['verify --base main --head one --head other', '--head takes one value'],
  ['verify --base main --seed=1 --seed 2', '--seed takes one value'],
  ['attest last --key one --key other', '--key takes one value'],
  ['bench grade suite --out one --out other', '--out takes one value'],
  ['verify one other --patch fix.diff', 'too many arguments'],
  ['attest last other --key one', 'too many arguments'],
  // These get as far as the missing case.
  ['verify missing --patch a --patch b --require coverage --require no-leads --json --json', 'missing'],
])('%s: %s', async (line, message) => {
  expect(await run(line)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

it('refuses a flag beside its negation', () => {
  const program = new Command().option('--color').option('--no-color').exitOverride();
  refuseRepeats(program.configureOutput({ writeErr: () => {} }));
  expect(() => program.parse(['--color', '--no-color'], { from: 'user' })).toThrow('cancel each other');
});
