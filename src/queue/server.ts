import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { Redis } from 'ioredis';
import { InputError } from '../verdict/input-error.ts';

export const PREFIX = 'patchassay';
const LONGEST_PAUSE_MS = 2000;
// Redis takes no larger value.
export const LARGEST_PARCEL_BYTES = 500 * 2 ** 20;
const PARCEL_SECONDS = 7 * 86_400;

/** A Redis or Valkey server. While it is away, each call waits for it. */
export interface Server {
  redis: Redis;
  signal: AbortSignal;
  /** For what a person who waits should know. */
  tell(news: string): void;
}

/** A password may be in the address, so only this is ever shown. */
function hostOf(address: string): string {
  const url = URL.parse(address);
  if (!url?.host || !['redis:', 'rediss:'].includes(url.protocol) || !/^\/?\d*$/.test(url.pathname))
    throw new InputError('--queue must be an address such as redis://127.0.0.1:6379, or rediss:// for TLS.');
  return url.host;
}

export async function withServer<T>(
  address: string,
  { signal, tell }: Omit<Server, 'redis'>,
  work: (server: Server) => Promise<T>,
): Promise<T> {
  const host = hostOf(address);
  const redis = new Redis(new URL(address).href, {
    password: process.env.PATCHASSAY_QUEUE_PASSWORD || undefined,
    maxRetriesPerRequest: null,
    retryStrategy: (tries) => Math.min(tries * 100, LONGEST_PAUSE_MS),
  });
  // BullMQ listens once for each of its queues.
  redis.setMaxListeners(0).on('error', () => {});
  try {
    await once(redis, 'ready', { signal }).catch((error: Error) => {
      const reason = /^(NOAUTH|WRONGPASS)/.test(error.message)
        ? 'it wants its password. Put that in PATCHASSAY_QUEUE_PASSWORD'
        : error.message || 'no connection';
      throw new InputError(`Cannot use the queue at ${host}: ${reason}.`);
    });
    let isAway = false;
    redis.on('reconnecting', () => {
      if (!isAway) tell(`Lost the queue at ${host}. Waiting for it.`);
      isAway = true;
    });
    redis.on('ready', () => {
      isAway = false;
    });
    return await work({ redis, signal, tell });
  } catch (error) {
    // As when it is full, or a replica.
    if (!(error instanceof Error) || error.name !== 'ReplyError') throw error;
    throw new InputError(`The queue at ${host} refuses: ${error.message.replace(/ script: .*/s, '')}`);
  } finally {
    redis.disconnect();
  }
}

/** Gives up on a call to the server when told to stop, which would otherwise wait as long as that is away. */
export function unlessStopped<T>({ signal }: Server, call: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(signal.reason);
    signal.addEventListener('abort', stop);
    call.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
    if (signal.aborted) stop();
  });
}

export const hashOf = (data: Buffer | string): string => createHash('sha256').update(data).digest('hex');
const parcelKey = (hash: string): string => `${PREFIX}:parcel:${hash}`;

/** Leaves bytes on the server under their hash, for a week, unless they are there already. */
export async function sendParcel({ redis }: Server, bytes: Buffer, hash = hashOf(bytes)): Promise<string> {
  if (!(await redis.expire(parcelKey(hash), PARCEL_SECONDS)))
    await redis.set(parcelKey(hash), bytes, 'EX', PARCEL_SECONDS);
  return hash;
}

/** There is none if the server has lost it. A damaged one is removed, so that its sender sends it again. */
export async function fetchParcel({ redis }: Server, hash: string): Promise<Buffer | undefined> {
  const bytes = await redis.getBuffer(parcelKey(hash));
  if (bytes && hashOf(bytes) === hash) return bytes;
  if (bytes) await redis.del(parcelKey(hash));
  return undefined;
}

export const dropParcel = ({ redis }: Server, hash: string): Promise<unknown> => redis.del(parcelKey(hash));
