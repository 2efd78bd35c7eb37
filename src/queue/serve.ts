import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Job, Queue, Worker } from 'bullmq';
import { sortBy } from 'es-toolkit/array';
import { type QueueNotice, readBoard } from './board.ts';
import { MOST_DEATHS, type Order } from './dispatch.ts';
import { PREFIX, type Server, unlessStopped } from './server.ts';

const IDLE_MS = 250;

/** `signal` aborts once the job is another worker's. */
export type Perform<Data> = (order: Order<Data>, signal: AbortSignal) => Promise<object>;

export interface QueueWorker<Data> {
  /** How long a job stays ours after we were last heard from. */
  leaseMs: number;
  hasBase(notice: QueueNotice): boolean;
  /** Gets ready for a queue's jobs. If it gives nothing, they are left to other workers. */
  open(notice: QueueNotice): Promise<Perform<Data> | undefined>;
}

async function countJobs({ redis }: Server, notice: QueueNotice) {
  const queue = new Queue(notice.queue, { connection: redis, prefix: PREFIX, skipMetasUpdate: true });
  queue.on('error', () => {});
  const { waiting = 0, active = 0 } = await queue.getJobCounts('waiting', 'active');
  await queue.close();
  return { notice, waiting, active };
}

/** Those whose base we have come first, and then those that the fewest workers are at. */
async function queuesWithJobs<Data>(server: Server, { hasBase }: QueueWorker<Data>): Promise<QueueNotice[]> {
  const counted = await Promise.all((await readBoard(server)).map((notice) => countJobs(server, notice)));
  const open = counted.filter(({ waiting }) => waiting > 0);
  return sortBy(open, [({ notice }) => Number(!hasBase(notice)), 'active']).map(({ notice }) => notice);
}

async function work<Data>(server: Server, job: Job<Order<Data>>, leaseMs: number, perform: Perform<Data>) {
  const token = job.token as string;
  const lost = new AbortController();
  const renew = async (): Promise<void> => {
    if ((await job.extendLock(token, leaseMs).catch(() => 1)) === 0) lost.abort();
  };
  const timer = setInterval(renew, leaseMs / 4);
  try {
    // BullMQ only marks such a job, and leaves it to whoever takes it to fail it.
    if (job.deferredFailure) throw new Error(`the job was given up after ${MOST_DEATHS} workers died at it.`);
    const answer = await perform(job.data, AbortSignal.any([server.signal, lost.signal]));
    await unlessStopped(server, job.moveToCompleted(answer, token, false));
  } catch (error) {
    if (server.signal.aborted && server.redis.status !== 'ready') return;
    const handBack: Promise<unknown> = server.signal.aborted
      ? job.moveToWait(token)
      : job.moveToFailed(error as Error, token, false);
    // This fails if the job is no longer ours, and then someone else answers for it.
    await (server.signal.aborted ? handBack : unlessStopped(server, handBack)).catch(() => {});
  } finally {
    clearInterval(timer);
  }
}

async function drain<Data>(server: Server, notice: QueueNotice, leaseMs: number, perform: Perform<Data>) {
  const options = { connection: server.redis, prefix: PREFIX, lockDuration: leaseMs, skipStalledCheck: true };
  const worker = new Worker<Order<Data>>(notice.queue, null, options).on('error', () => {});
  const next = async (): Promise<Job<Order<Data>> | undefined> => {
    const isOpen = (await readBoard(server)).some(({ queue }) => queue === notice.queue);
    return isOpen ? worker.getNextJob(randomUUID(), { block: false }) : undefined;
  };
  try {
    while (!server.signal.aborted) {
      const job = await unlessStopped(server, next());
      if (!job) return;
      await work(server, job, leaseMs, perform);
    }
  } finally {
    await worker.close(true);
  }
}

/** Does jobs, one at a time, until it is told to stop. */
export async function serve<Data>(server: Server, service: QueueWorker<Data>): Promise<never> {
  for (;;) {
    let isIdle = true;
    for (const notice of await unlessStopped(server, queuesWithJobs(server, service))) {
      const perform = await unlessStopped(server, service.open(notice));
      if (!perform) continue;
      await drain(server, notice, service.leaseMs, perform);
      isIdle = false;
      break;
    }
    await sleep(isIdle ? IDLE_MS : 0, null, { signal: server.signal });
  }
}
