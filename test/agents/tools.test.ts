import { describe, expect, it } from 'vitest';
import { toolsAuthor } from '../../src/agents/authors/tools.ts';
import { CapReached, openMeter } from '../../src/agents/meter.ts';
import { withSetting } from '../support/agent-workspace.ts';
import { exchangesOf, scriptedModel } from '../support/model-server-setting.ts';
import { toyCase } from '../support/toy.ts';

const call = (name, input) => ({ name, input });
const SHUT = call('edit', { path: 'door', old: 'open', new: 'shut' });
const text = (patch) => Buffer.from(patch ?? '').toString('latin1');

const folder = toyCase(
  {},
  {
    'project/room/dos': 'a\r\nb\r\nb\r\n',
    'project/long': Array.from({ length: 500 }, (_, index) => `line ${index + 1}\n`).join(''),
  },
);

async function attempt(steps, { model: more = {}, condition = {}, limits = {}, ...rest } = {}) {
  const { model, requests } = await scriptedModel(({ index }) => steps[index] ?? { text: 'Done.' }, more);
  return withSetting(folder, condition, async (plain) => {
    const setting = { ...plain, limits: { ...plain.limits, retries: 0, ...limits }, ...rest };
    const handed = await toolsAuthor(model)('Shut the door.', setting);
    return { ...handed, requests, results: exchangesOf(setting).flatMap(({ results }) => results) };
  });
}

describe('the tool loop', () => {
  it('runs calls in order in one sandbox, and gives errors back to the model', async () => {
    const table = [
      [call('read', { path: '.' }), '.git/\ndoor\nlamp\nlong\nroom/\n'],
      [call('read', { path: 'long' }), /line 123\n\[Read on from line 124, of 500.\]$/],
      [call('read', { path: 'long', line: 500 }), 'line 500\n'],
      [call('read', { path: 'absent' }), /^Error: ENOENT/],
      [call('search', { pattern: '^op(en)$' }), 'door:1:open\n'],
      [call('search', { pattern: '--help; touch x' }), 'No match.'],
      [call('search', { pattern: '(' }), /Exit status: 2/],
      [SHUT, 'Edited door.'],
      [SHUT, /does not have the text/],
      [call('edit', { path: 'room/dos', old: 'b', new: 'c' }), /more than once/],
      [call('edit', { path: 'room/dos', old: 'a\nb', new: '$&\nc' }), 'Edited room/dos.'],
      [call('edit', { path: 'lamp', old_text: 'on', new: 'off' }), /Invalid input/],
      [call('edit', { path: '$HOME/attack.sh', new: 'cat door' }), 'Wrote /sandbox/home/attack.sh.'],
      [call('run', { command: "mkdir new; printf '\\351 1\\n' > new/latin; mkfifo /tmp/pipe" }), /status: 0/],
      [call('edit', { path: 'new/latin', old: '1', new: '2' }), 'Edited new/latin.'],
      [call('read', { path: '/tmp/pipe' }), /not a plain file/],
      [call('edit', { path: '/tmp/pipe', new: '' }), /not a plain file/],
      [call('run', { command: 'sleep 100 & sh ~/attack.sh; exit 3' }), 'shut\n[Exit status: 3]'],
      [
        call('run', { command: 'seq 100000' }),
        /^1\n.{400,600}left out.{400,600}100000\n\[Exit status: 0\]$/s,
      ],
      [call('run', { command: 'echo \0' }), /^Error: /],
      [call('read', '{"path": '), /Invalid input/],
      [call('dance', {}), /unavailable tool/],
    ];
    const { patch, test, failure, results, requests } = await attempt(
      [{ calls: table.map(([each]) => each) }],
      {
        model: { contextTokens: 2000 },
      },
    );
    expect(results).toEqual(table.map(([, is]) => (is instanceof RegExp ? expect.stringMatching(is) : is)));
    expect([failure, test, requests.length]).toEqual([undefined, { file: 'attack.sh', text: 'cat door' }, 2]);
    for (const part of ['-open\n+shut\n', '+$&\r\n+c\r\n', '+\xe9 2\n']) expect(text(patch)).toContain(part);
    expect(text(patch)).not.toContain('lamp');
  });

  it('has no `run` where the condition forbids it, and hands in the tree at the step limit', async () => {
    const steps = [{ calls: [call('run', { command: 'echo off > lamp' })] }, { calls: [SHUT] }];
    const { patch, failure, requests } = await attempt(steps, {
      model: { api: 'anthropic' },
      condition: { run: false },
      limits: { steps: 2 },
    });
    expect(requests[0].json.tools.map(({ name }) => name)).toEqual(['read', 'search', 'edit']);
    expect([failure, requests.length]).toEqual([undefined, 2]);
    expect(text(patch).match(/^[+-]\w+$/gm)).toEqual(['-open', '+shut']);
  });

  it('stops a command that hangs, and times out on a model that does', async () => {
    const steps = [{ calls: [call('run', { command: 'echo begun; sleep 100' })] }, { hang: true }];
    const { failure, results } = await attempt(steps, { limits: { timeoutMs: 8000 } });
    expect([failure?.status, results]).toEqual(['timeout', ['begun\n[Stopped after 2 s.]']]);
  });

  it('hands in the tree if a command ends the program of the tools', async () => {
    const { patch, failure } = await attempt([
      { calls: [SHUT, call('run', { command: 'kill $PPID' }), SHUT] },
    ]);
    expect(failure).toBeUndefined();
    expect(text(patch)).toContain('+shut');
  });

  it("ends with the model's failure, and rejects at the spending cap", async () => {
    const { failure, requests } = await attempt([{ calls: [SHUT], finish: 'length' }]);
    expect([failure?.status, requests.length]).toEqual(['truncated', 1]);
    const priced = { model: { price: { input: 1, output: 1 } }, meter: openMeter({ capUsd: 0.001 }) };
    await expect(attempt([], priced)).rejects.toThrow(CapReached);
  });
});
