import { runWorker } from '../../bench/remote/worker.ts';
import { withServer } from '../../queue/server.ts';
import { describeKey } from '../../store/bench/attempt.ts';
import { InputError } from '../../verdict/input-error.ts';
import { watchGrading } from '../grading.ts';
import type { Context } from '../perform.ts';

const LEASE_MS = { least: 1000, usual: 30_000, most: 3_600_000 };

export async function run(
  { queue, jobs, lease = LEASE_MS.usual }: { queue: string; jobs?: number; lease?: number },
  context: Context,
): Promise<number> {
  if (lease < LEASE_MS.least || lease > LEASE_MS.most) throw new InputError('--lease must be from 1s to 1h.');
  const { onEvent, onNews: tell } = watchGrading(context);
  return withServer(queue, { signal: context.signal, tell }, (server) =>
    runWorker(server, {
      leaseMs: Math.round(lease),
      jobs,
      onEvent,
      onAttempt: (attempt) => tell(`${describeKey(attempt)}: ${attempt.outcome ?? attempt.status}`),
    }),
  );
}
