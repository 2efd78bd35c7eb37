import { expect, it } from 'vitest';
import { MIB, type Rig, SUCCESS } from '../support/rig.ts';

const stoppedAt = (limit: string) => ({ kind: 'stopped', limit });
const fill = (file: string, mebibytes: number) => `head -c ${mebibytes * MIB} /dev/zero > ${file}`;
const THREE_FILES = `for n in 1 2 3; do ${fill('$n', 1)}; done`;
// Deeper than a path can name.
const DESCEND = `for n in $(seq 20); do mkdir ${'d'.repeat(250)}; cd -P ${'d'.repeat(250)}; done`;

const DISK_FILLERS = {
  'one file': fill('big', 3),
  'several files': THREE_FILES,
  'files in its home': `cd; ${THREE_FILES}`,
  'empty files': 'seq 2500 | xargs touch',
  'a folder that cannot be listed': `mkdir -m 300 closed; cd closed; ${THREE_FILES}`,
  'a very deep folder': `${DESCEND}; ${THREE_FILES}; chmod 0 1`,
};

export function limits(rig: () => Rig) {
  it('stops at the time limit', async () => {
    const limits = { timeoutMs: 100 };
    expect((await rig().run('sleep 0.2')).ending).toEqual(SUCCESS);
    expect((await rig().run('sleep 100', { limits })).ending).toEqual(stoppedAt('time'));
  });

  it('stops at the memory limit, summed over processes', async () => {
    // `dd` fills its buffer, and then waits on a pipe that nobody reads.
    const hold = (seconds: number) =>
      `for n in 1 2 3; do dd if=/dev/zero bs=24M count=1 | sleep ${seconds} & done; wait`;
    const limits = { memoryBytes: 48 * MIB };
    expect((await rig().run(hold(0.3))).ending).toEqual(SUCCESS);
    expect((await rig().run(hold(100), { limits })).ending).toEqual(stoppedAt('memory'));
  });

  it('counts the files in its scratch folders as memory', async () => {
    const command = ['/tmp', '/var/tmp', '/dev/shm'].map((folder) => fill(`${folder}/held`, 20)).join('; ');
    const limits = { memoryBytes: 48 * MIB, diskBytes: 64 * MIB, timeoutMs: 20_000 };
    const one = await rig().run(`${fill('/tmp/held', 20)}; sleep 0.3`, { limits });
    expect(one.ending).toEqual(SUCCESS);
    expect((await rig().run(`${command}; sleep 100`, { limits })).ending).toEqual(stoppedAt('memory'));
  });

  it('counts a file in memory that has no name', async ({ skip }) => {
    skip(rig().backEnd.engine !== undefined, 'the image has no Python');
    const script = `import os, time\nfor _ in range(80): os.write(os.memfd_create("held"), bytes(${MIB}))\ntime.sleep(100)`;
    const limits = { memoryBytes: 48 * MIB, timeoutMs: 20_000 };
    expect((await rig().run(`python3 -c '${script}'`, { limits })).ending).toEqual(stoppedAt('memory'));
  });

  it('stops at the disk limit, filled by files that are removed and still open', async ({ skip }) => {
    skip(rig().backEnd.engine !== undefined, "an engine's processes are out of our sight");
    const hold = (fd: number) => `exec ${fd}> held; rm held; head -c ${MIB} /dev/zero >&${fd}`;
    const limits = { diskBytes: 2 * MIB, timeoutMs: 20_000 };
    expect((await rig().run(`${hold(3)}; sleep 0.6`, { limits })).ending).toEqual(SUCCESS);
    const { ending } = await rig().run(`${[3, 4, 5].map(hold).join('; ')}; sleep 100`, { limits });
    expect(ending).toEqual(stoppedAt('disk'));
  });

  it('refuses processes past the limit', async () => {
    const command = 'for n in $(seq 30); do sleep 100 & done; echo all started';
    expect((await rig().run(command)).stdout).toBe('all started\n');
    const { stdout, stderr } = await rig().run(command, { limits: { processes: 15, timeoutMs: 20_000 } });
    expect({ stdout, stderr }).toEqual({ stdout: '', stderr: expect.stringMatching(/fork/i) });
  });

  it.for(Object.entries(DISK_FILLERS))('stops at the disk limit, filled by %s', async ([, command]) => {
    const limits = { diskBytes: 2 * MIB, timeoutMs: 20_000 };
    expect((await rig().run(command)).ending).toEqual(SUCCESS);
    expect((await rig().run(`${command}; sleep 100`, { limits })).ending).toEqual(stoppedAt('disk'));
  });

  it('counts what a quick command wrote, and not the tree that it was given', async () => {
    const limits = { diskBytes: 2 * MIB };
    const { ending, layer } = await rig().run(THREE_FILES, { limits });
    expect(ending).toEqual(stoppedAt('disk'));
    expect((await rig().run('touch small', { layer, limits })).ending).toEqual(SUCCESS);
  });

  it('bounds its scratch folders', async ({ skip }) => {
    skip(
      !rig().backEnd.engine && rig().sandbox.isolation.nestedNamespaces !== 'refused',
      'this bubblewrap is too old',
    );
    const command = `for folder in /tmp /var/tmp /dev/shm; do cd $folder; ${THREE_FILES}; done`;
    expect((await rig().run(command)).stderr).toBe('');
    const { stderr } = await rig().run(command, { limits: { diskBytes: 2 * MIB } });
    expect(stderr.match(/No space left/g)).toHaveLength(3);
  });

  it('stops at the output limit, and keeps what fits', async () => {
    const limits = { outputBytes: 1000 };
    expect((await rig().run('printf %1000s', { limits })).ending).toEqual(SUCCESS);
    for (const command of ['yes', 'yes >&2', 'printf %1001s']) {
      const { ending, transcript } = await rig().run(command, { limits });
      expect([ending, transcript.length]).toEqual([stoppedAt('output'), 1000]);
    }
  });
}
