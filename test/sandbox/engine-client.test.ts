import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { runArguments } from '../../src/sandbox/engine/arguments.ts';
import { findEngine } from '../../src/sandbox/engine/engine.ts';
import { supervise } from '../../src/sandbox/engine/supervise.ts';
import { startRecording } from '../../src/sandbox/recording.ts';
import { TRIAL_LIMITS } from '../../src/sandbox/trial.ts';
import { installed } from '../support/programs.ts';

/** A stand-in for an engine, whose container exits with 3 whatever becomes of its client. */
function endingAfter(clientsLastStep) {
  const folder = installed({
    engine: `#!/bin/sh
case $1 in
  run) echo waiting; read -r _; echo started; ${clientsLastStep} ;;
  container) echo '{"Running":false,"ExitCode":3}' ;;
esac`,
  });
  const launch = {
    engine: { name: 'docker', program: join(folder, 'engine') },
    args: [],
    orders: '\n',
    recording: startRecording(1000),
    isOverDisk: async () => false,
    isOverMemory: () => false,
    readServices: () => {},
  };
  return supervise(launch, { limits: { timeoutMs: 60_000 } });
}

it("takes a container's status only from a client that saw it through", async () => {
  expect(await endingAfter('exit 3')).toEqual({ kind: 'exited', status: 3 });
  for (const failure of ['exit 125', 'kill -KILL $$'])
    expect(await endingAfter(failure)).toMatchObject({ kind: 'sandbox-failed' });
});

it.for([
  ['unconfined', ['--security-opt=seccomp=builtin']],
  ['builtin', []],
  ['/etc/docker/stricter.json', []],
])(
  'asks for a system call filter only of a Docker that has none by default: %s',
  async ([profile, flags]) => {
    const info = { ServerVersion: '28.0.1', SecurityOptions: [`name=seccomp,profile=${profile}`] };
    vi.stubEnv('PATH', installed({ docker: `#!/bin/sh\necho '${JSON.stringify(info)}'` }));
    onTestFinished(() => void vi.unstubAllEnvs());
    const setting = {
      engine: await findEngine('docker'),
      image: { runs: 'a', volumes: [] },
      user: {},
      system: [],
    };
    const args = runArguments({ folder: '/run', limits: TRIAL_LIMITS }, setting, []);
    expect(args.filter((each) => each.includes('seccomp'))).toEqual(flags);
  },
);
