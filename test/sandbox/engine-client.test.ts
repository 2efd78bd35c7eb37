import { join } from 'node:path';
import { expect, it } from 'vitest';
import { supervise } from '../../src/sandbox/engine/supervise.ts';
import { startRecording } from '../../src/sandbox/recording.ts';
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
