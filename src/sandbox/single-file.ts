import type { Sandbox, SandboxResult } from './sandbox.ts';

// Reading more keeps our one thread from the next run's pipes and its end, while its time limit runs.
const QUICKLY_READ_BYTES = 2 ** 18;

const isQuicklyRead = ({ transcript, services, writtenBytes = Infinity }: SandboxResult): boolean =>
  transcript.length + services.length + writtenBytes < QUICKLY_READ_BYTES;

/** Runs one command at a time, in the order of the requests. The sandbox of one that waits is made meanwhile. */
export function inSingleFile(sandbox: Sandbox): Sandbox {
  let after: Promise<void> | undefined;
  return {
    ...sandbox,
    run(request) {
      const running = sandbox.run({ ...request, after });
      const done = running.then((result) => (isQuicklyRead(result) ? undefined : request.read));
      after = Promise.allSettled([after, done]).then(() => {});
      return running;
    },
  };
}
