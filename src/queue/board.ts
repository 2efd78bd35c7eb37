import { PREFIX, type Server } from './server.ts';

const BOARD = `${PREFIX}:open`;
/** Workers go on for this long after a coordinator dies, and then spend nothing more on its jobs. */
const FRESH_SECONDS = 60;

/** Tells workers of a queue that has jobs. There is one queue for each base, so that they can choose. */
export interface QueueNotice {
  queue: string;
  /** The parcel with the base. */
  base: string;
  /** The parcel with all else that its jobs share. */
  brief: string;
}

const serverTime = async ({ redis }: Server): Promise<number> => Number((await redis.time())[0]);

export async function post(server: Server, notice: QueueNotice): Promise<void> {
  await server.redis.zadd(BOARD, await serverTime(server), JSON.stringify(notice));
}

export const takeDown = ({ redis }: Server, notice: QueueNotice): Promise<unknown> =>
  redis.zrem(BOARD, JSON.stringify(notice));

export async function readBoard(server: Server): Promise<QueueNotice[]> {
  await server.redis.zremrangebyscore(BOARD, 0, (await serverTime(server)) - FRESH_SECONDS);
  return (await server.redis.zrangebyscore(BOARD, 0, '+inf')).map((text) => JSON.parse(text) as QueueNotice);
}
