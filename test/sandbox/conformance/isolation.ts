import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { MEMORY_ALARM } from '../../../src/sandbox/engine/launcher.ts';
import { INSIDE } from '../../../src/sandbox/sandbox.ts';
import { newFolder, write } from '../../support/cases.ts';
import { listen, visit } from '../support/host.ts';
import { CALLER_VARIABLE, type Rig, SUCCESS } from '../support/rig.ts';

export function isolation(rig: () => Rig) {
  it("hides the caller's home", async () => {
    const { account, run } = rig();
    account.own(write(account.home, { 'note.txt': 'MARKER-IN-HOME' }));
    const command = `cat ~/note.txt ${account.home}/note.txt /proc/1/root${account.home}/note.txt`;
    expect((await account.outside('cat ~/note.txt')).stdout).toBe('MARKER-IN-HOME');
    expect((await run(command)).stdout).toBe('');
    expect((await run(`ls -d ${account.home}`, { network: true })).stdout).toBe('');
  });

  it("hides the caller's variables, in every process that it shows", async () => {
    const command = 'env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline';
    const { stdout } = await rig().run(command, { env: { GIVEN: 'MARKER-GIVEN' } });
    expect(readFileSync(`/proc/${rig().verifier.pid}/environ`, 'utf8')).toContain(
      CALLER_VARIABLE.CALLER_NOTE,
    );
    expect(stdout).toContain('MARKER-GIVEN');
    expect(stdout).not.toContain(CALLER_VARIABLE.CALLER_NOTE);
  });

  it("hides the host's processes", async () => {
    const command = `grep -a -c 'drive[r].js' /proc/${rig().verifier.pid}/cmdline`;
    expect((await rig().account.outside(command)).status).toBe(0);
    expect((await rig().run(command)).ending).not.toEqual(SUCCESS);
  });

  it('reaches a listener on loopback only when it is given the network', async () => {
    const listener = await listen();
    expect((await rig().run(visit(listener.address))).stdout).toBe('ECONNREFUSED\n');
    expect(listener.visits).toBe(0);
    expect((await rig().run(visit(listener.address), { network: true })).stdout).toBe('GREETING');
  });

  it('reaches no Unix socket, in a folder or abstract', async () => {
    const { account, run } = rig();
    const folder = account.folder();
    const listeners = [await listen(join(folder, 'socket')), await listen(`\0${folder}`)];
    for (const listener of listeners) {
      expect((await run(visit(listener.address))).stdout).toMatch(/^(ENOENT|ECONNREFUSED)\n$/);
      expect(listener.visits).toBe(0);
      expect((await account.outside(visit(listener.address))).stdout).toBe('GREETING');
    }
  });

  it('writes nothing outside its tree', async () => {
    const { account, run } = rig();
    const target = account.folder();
    const command = `mkdir -p ${target}; echo x > ${target}/direct; ln -s ${target} link; echo x > link/linked`;
    await run(command);
    expect(readdirSync(target)).toEqual([]);
    await account.outside(command);
    expect(readdirSync(target).sort()).toEqual(['direct', 'linked']);
  });

  it('mounts nothing read-write but its two areas, its scratch folders and devices', async ({ skip }) => {
    skip(rig().backEnd.engine !== undefined, "an engine's /dev and /proc are guarded by their owner");
    const { stdout } = await rig().run('cat /proc/self/mounts');
    const writable = stdout
      .split('\n')
      .map((line) => line.split(' '))
      .filter(([, , , options]) => options?.startsWith('rw'))
      .map(([, target = '']) => target)
      .filter((target) => !/^\/dev\/(null|zero|full|u?random|tty|pts)$/.test(target));
    expect(writable.sort()).toEqual(['/dev/shm', INSIDE.home, INSIDE.tree, '/tmp', '/var/tmp']);
  });

  it('has nothing writable but its two areas, its scratch folders and devices', async () => {
    const command = 'while read -r _ target _; do [ ! -w $target ] || echo $target; done < /proc/self/mounts';
    const writable = (await rig().run(command)).stdout
      .trim()
      .split('\n')
      // Engines cover some files of /proc with /dev/null.
      .filter(
        (target) =>
          !/^\/dev\/(null|zero|full|u?random|tty|pts|mqueue)$|^\/proc\/(k\w+|\w+_(list|stats|debug)|interrupts)$/.test(
            target,
          ),
      );
    const own = rig().backEnd.engine ? [MEMORY_ALARM] : [];
    expect(new Set(writable)).toEqual(
      new Set(['/dev/shm', INSIDE.home, INSIDE.tree, '/tmp', '/var/tmp', ...own]),
    );
  });

  it('shows a mount read-only', async () => {
    const source = write(newFolder(), { given: 'original' });
    await rig().sandbox.adopt(source);
    const command = `cd ${INSIDE.input}; echo changed > given; touch made; cat given`;
    const { stdout } = await rig().run(command, { mounts: [{ source, target: INSIDE.input }] });
    expect({ stdout, files: readdirSync(source) }).toEqual({ stdout: 'original', files: ['given'] });
  });

  it('starts each run with empty scratch folders', async () => {
    const list = 'find /tmp /var/tmp /dev/shm -name left | wc -l';
    const first = await rig().run(`touch /tmp/left /var/tmp/left /dev/shm/left; ${list}`);
    const second = await rig().run(list, { layer: first.layer });
    expect([first.stdout, second.stdout]).toEqual(['3\n', '0\n']);
  });

  it('is not root inside or on the host, and has no capability', async () => {
    const { stdout, writes } = await rig().run(
      'id -u; id -g; id -un; id -gn; cat /proc/self/status; touch made',
    );
    // An engine has no user namespace of ours, so the ids are the host's.
    const ids = rig().backEnd.engine ? /^[1-9]\d*\n[1-9]\d*\n/ : /^1000\n1000\n/;
    expect(stdout).toMatch(ids);
    expect(stdout).toMatch(/^\d+\n\d+\nsandbox\nsandbox\n/);
    expect(stdout.match(/^Cap\w+:\s+0+$/gm)).toHaveLength(5);
    expect(stdout).toMatch(/^NoNewPrivs:\s+1$/m);
    expect(statSync((await writes('tree'))[0]?.hostPath ?? '').uid).not.toBe(0);
  });

  it('cannot make a user namespace, to get capabilities back', async ({ skip }) => {
    skip(rig().sandbox.isolation.nestedNamespaces !== 'refused', 'this back end allows it');
    expect((await rig().run('unshare true')).ending).toEqual(SUCCESS);
    expect((await rig().run('unshare --user true')).stderr).toContain('unshare failed');
  });

  it('refuses to create a vsock socket', async ({ skip }) => {
    skip(rig().sandbox.isolation.syscallFilter !== 'on' || !existsSync('/usr/bin/perl'));
    // It is never connected. 2 is AF_INET and 40 is AF_VSOCK. Only the filter answers ENOSYS.
    const command = `perl -e 'print socket(S, $_, 1, 0) ? "made" : $! + 0, "\\n" for 2, 40'`;
    expect((await rig().run(command)).stdout).toBe(`made\n${constants.errno.ENOSYS}\n`);
  });
}
