import type { Sandbox } from './sandbox.ts';

/** Runs one command at a time, in the order of the requests. The sandbox of one that waits is made meanwhile. */
export function inSingleFile(sandbox: Sandbox): Sandbox {
  let after: Promise<void> | undefined;
  return {
    ...sandbox,
    run(request) {
      const running = sandbox.run({ ...request, after });
      // Reading a result keeps our one thread from the next run's pipes and its end, while its time limit runs.
      after = Promise.allSettled([after, running.then(() => request.read)]).then(() => {});
      return running;
    },
  };
}
