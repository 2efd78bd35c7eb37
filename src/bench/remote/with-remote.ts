import type { BenchObservers, Remote } from '../catch-up.ts';
import type { RemoteAgents } from './coordinator.ts';

export interface QueueOptions extends Pick<BenchObservers, 'signal'> {
  out: string;
  /** The address of a Redis or Valkey server. With none, all work is done in this process. */
  queue?: string;
  onNews?: (news: string) => void;
}

export async function withRemote<T>(
  { out, queue, onNews = () => {}, signal = new AbortController().signal }: QueueOptions,
  remoteAgents: RemoteAgents | undefined,
  work: (remote?: Remote) => Promise<T>,
): Promise<T> {
  if (queue === undefined) return work();
  // BullMQ takes long to load.
  const { withServer } = await import('../../queue/server.ts');
  const { openRemote } = await import('./coordinator.ts');
  return withServer(queue, { signal, tell: onNews }, async (server) =>
    work(await openRemote(server, out, remoteAgents)),
  );
}
