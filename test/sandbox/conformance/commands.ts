import { createInterface } from 'node:readline';
import { expect, it } from 'vitest';
import { ANSWER_FD, CONVERSATION_FD, INSIDE } from '../../../src/sandbox/sandbox.ts';
import { type Rig, SUCCESS } from '../support/rig.ts';

export function commands(rig: () => Rig) {
  it('gives the status and each stream', async () => {
    const result = await rig().run('cat; echo out > /dev/stdout; echo err > /dev/stderr; exit 7');
    expect(result).toMatchObject({ ending: { kind: 'exited', status: 7 }, stdout: 'out\n', stderr: 'err\n' });
    expect(result.transcript.split('\n').sort()).toEqual(['', 'err', 'out']);
  });

  it('tells death by a signal as a shell does', async () => {
    expect((await rig().run('kill -SEGV $$')).ending).toEqual({ kind: 'exited', status: 139 });
  });

  it('runs in the workdir, with exactly the variables given', async () => {
    const layer = await rig().layerOf({ 'a b/file': '' });
    // The launcher is a shell script, with variables and programs of its own.
    const env = { NOTE: 'two\nlines $x', index: 'mine', command: 'mine', PATH: '/nowhere' };
    const services = [{ name: 'slow', run: ':', ready: '[ -e up ] || ! : > up', timeoutMs: 30_000 }];
    const command = 'echo "$PWD|$NOTE|$index|$command|$PATH"';
    expect(await rig().run(command, { layer, workdir: 'a b', env, services })).toMatchObject({
      stdout: `${INSIDE.tree}/a b|two\nlines $x|mine|mine|/nowhere\n`,
      stderr: '',
    });
  });

  it('fails the command where the workdir is gone', async () => {
    const result = await rig().run('echo ran', { workdir: 'gone' });
    expect(result).toMatchObject({ ending: { kind: 'exited', status: 127 }, stdout: '' });
  });

  it("never passes off its own failure as the command's", async () => {
    const mounts = [{ source: `${rig().account.home}/absent`, target: INSIDE.input }];
    const failures = [
      await rig().run('true', { mounts }),
      await rig().run('true', { layer: { folders: [`${rig().account.home}/absent`] } }),
      await rig().run(`: ${'x'.repeat(2 ** 22)}`),
    ];
    expect(failures.map(({ ending }) => ending.kind)).toEqual(Array(3).fill('sandbox-failed'));
    expect((await rig().run('echo "bwrap: failed" >&2; exit 1')).ending).toEqual({
      kind: 'exited',
      status: 1,
    });
  });

  it('converses with a long-lived command', async () => {
    const heard: string[] = [];
    const command = `exec <&${CONVERSATION_FD} >&${ANSWER_FD}
      echo 1; while read -r n && [ "$n" != stop ]; do echo $((n * 2)); done`;
    const { ending } = await rig().run(command, {
      converse(channel) {
        createInterface({ input: channel }).on('line', (line) => {
          heard.push(line);
          channel.write(heard.length < 4 ? `${line}\n` : 'stop\n');
        });
      },
    });
    expect({ ending, heard }).toEqual({ ending: SUCCESS, heard: ['1', '2', '4', '8'] });
  });

  it('hands the command no descriptor but its own', async () => {
    const command = 'for n in 3 4 5 6 7 8 9; do [ ! -e /proc/self/fd/$n ] || echo $n; done';
    expect((await rig().run(command)).stdout).toBe('');
    const conversing = await rig().run(command, { converse: (channel) => channel.resume() });
    expect(conversing[rig().backEnd.engine ? 'stderr' : 'stdout']).toBe('8\n9\n');
  });
}
