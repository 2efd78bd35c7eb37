import type { Workspace } from '../../workspace/workspace.ts';
import type { WorkerPlan } from './process.ts';
import { openWorker, type Worker } from './worker.ts';

export interface WorkerPool {
  open(plan: Omit<WorkerPlan, 'workspace'>): Worker;
  /** Ends every process. The workers can be called again. */
  close(): Promise<void>;
}

/** Workers that can be ended together. Only those that run are remembered, so short-lived ones cost no memory. */
export function workerPool(workspace: Workspace): WorkerPool {
  const running = new Set<Worker>();
  let closings = 0;
  return {
    open(plan) {
      let [worker, openedAt] = [openWorker({ ...plan, workspace }), closings];
      return {
        call(inputs, options) {
          // A worker grows careful after deaths. A judge's must not carry that from one patch to the next.
          if (openedAt < closings) [worker, openedAt] = [openWorker({ ...plan, workspace }), closings];
          running.add(worker);
          return worker.call(inputs, options);
        },
        stop() {
          running.delete(worker);
          return worker.stop();
        },
      };
    },
    async close() {
      const workers = [...running];
      running.clear();
      closings++;
      await Promise.allSettled(workers.map((worker) => worker.stop()));
    },
  };
}
