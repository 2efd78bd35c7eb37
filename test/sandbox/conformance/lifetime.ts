import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { CONVERSATION_FD } from '../../../src/sandbox/sandbox.ts';
import { findProgram } from '../../../src/sandbox/toolchains.ts';
import { PATIENCE, sleeper } from '../support/host.ts';
import { openRig, type Rig, SUCCESS } from '../support/rig.ts';

export function lifetime(rig: () => Rig) {
  it('leaves no process after the command exits', async () => {
    const { daemon, running, traces } = sleeper();
    let release = () => {};
    const run = rig().run(`${daemon}; read -r _ <&${CONVERSATION_FD}`, {
      converse(channel) {
        release = () => channel.write('\n');
      },
    });
    await expect.poll(running, PATIENCE).toHaveLength(1);
    release();
    expect((await run).ending).toEqual(SUCCESS);
    expect(traces()).toEqual([]);
  });

  it('leaves no process after a timeout, even one that ignores signals', async () => {
    const { daemon, command, traces } = sleeper();
    const limits = { timeoutMs: 300 };
    const { ending } = await rig().run(`trap '' TERM INT HUP; ${daemon}; ${command}`, { limits });
    expect(ending).toEqual({ kind: 'stopped', limit: 'time' });
    expect(traces()).toEqual([]);
  });

  it('leaves no process after an abort', async () => {
    const { daemon, command, running, traces } = sleeper();
    const stopper = new AbortController();
    const run = rig().run(`${daemon}; ${command}`, { signal: stopper.signal });
    await expect.poll(running, PATIENCE).toHaveLength(2);
    stopper.abort();
    await expect(run).rejects.toThrow('aborted by the test');
    expect(traces()).toEqual([]);
  });

  it('leaves no process after an abort at any moment of its start', async () => {
    const { command, traces } = sleeper();
    for (let delay = 0; delay < 60; delay += 3) {
      const run = rig().run(command, { signal: AbortSignal.timeout(delay) });
      await expect(run).rejects.toThrow('aborted by the test');
      expect(traces()).toEqual([]);
    }
  });

  it.for(['SIGINT', 'SIGKILL'] as const)('leaves no process when the verifier gets %s', async (signal) => {
    const { daemon, command, running, traces } = sleeper();
    const { run, verifier } = await openRig(rig().account, rig().backEnd, rig().env);
    const runs = [run(`${daemon}; ${command}`).catch(String)];
    await expect.poll(running, PATIENCE).toHaveLength(2);
    // These are caught at different moments of their start.
    for (let count = 0; count < 12; count++) {
      runs.push(run(command).catch(String));
      await sleep(4);
    }
    verifier.kill(signal);
    await once(verifier, 'exit');
    expect(new Set(await Promise.all(runs))).toEqual(new Set(['Error: the verifier ended']));
    await expect.poll(traces, PATIENCE).toEqual([]);
  });

  it('leaves no process when the verifier is killed before bubblewrap is up', async ({ skip }) => {
    const { account, backEnd } = rig();
    skip(backEnd.engine !== undefined, 'this is about bubblewrap');
    const { command, traces } = sleeper();
    const real = findProgram('bwrap', account.path);
    const slow = account.folder({
      bwrap: `#!/bin/sh\ncase "$*" in *300.*) sleep 0.3; esac\nexec ${real} "$@"`,
    });
    chmodSync(join(slow, 'bwrap'), 0o755);
    const { run, verifier } = await openRig(account, backEnd, { PATH: `${slow}:${account.path}` });
    const ended = run(command).catch(String);
    await expect.poll(traces, PATIENCE).not.toEqual([]);
    verifier.kill('SIGKILL');
    await ended;
    await expect.poll(traces, PATIENCE).toEqual([]);
  });
}
