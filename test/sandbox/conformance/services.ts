import { expect, it } from 'vitest';
import { listen, sleeper, visit } from '../support/host.ts';
import { type Rig, SUCCESS } from '../support/rig.ts';

const service = (name: string, run: string, ready: string, timeoutMs = 60_000) => ({
  name,
  run,
  ready,
  timeoutMs,
});

export function services(rig: () => Rig) {
  it('starts services in order, keeps their output apart, and ends them with the command', async () => {
    const { command, traces } = sleeper();
    const services = [
      service('first', `sleep 0.1; echo one; echo 1 >> order; ${command}`, 'grep -qs 1 order'),
      service('second', `echo two; echo 2 >> order; ${command} &`, 'grep -qs 2 order'),
    ];
    const result = await rig().run('cat order', { services });
    expect(result).toMatchObject({ ending: SUCCESS, transcript: '1\n2\n', services: 'one\ntwo\n' });
    expect(traces()).toEqual([]);
  });

  it('gives each run and its services a loopback of their own', async () => {
    // The port is taken on the host, and both runs take it too.
    const host = await listen();
    const answers = ['left', 'right'].map(async (name) => {
      const serve = `net.createServer((c) => c.end("${name}")).listen(${host.address}, () => fs.writeFileSync("up", ""))`;
      const services = [service(name, `node -e '${serve}'`, 'test -e up')];
      return (await rig().run(visit(host.address), { services })).stdout;
    });
    expect([await Promise.all(answers), host.visits]).toEqual([['left', 'right'], 0]);
  });

  it.for([
    ['is never ready', service('db', 'sleep 100', 'false', 200)],
    ['has a readiness check that hangs', service('db', 'sleep 100', 'sleep 100', 200)],
    ['dies during a readiness check', service('db', 'sleep 0.2; exit 1', 'sleep 1000', 1_000_000)],
    ['dies', service('db', 'exit 1', 'false', 1_000_000)],
  ] as const)('names a service that %s, and does not run the command', async ([, broken]) => {
    const result = await rig().run('echo ran', { services: [service('fine', ':', ':'), broken] });
    expect(result).toMatchObject({ ending: { kind: 'service-failed', service: 'db' }, stdout: '' });
  });
}
