import { expect, it, onTestFinished } from 'vitest';
import { post } from '../../src/queue/board.ts';
import { dispatchAll } from '../../src/queue/dispatch.ts';
import { serve } from '../../src/queue/serve.ts';
import { withServer } from '../../src/queue/server.ts';
import { freePort, openFarm, PATIENCE } from './farm.ts';

function connect(address, work) {
  const stop = new AbortController();
  const ended = withServer(address, { signal: stop.signal, tell() {} }, work);
  const halt = () => {
    stop.abort();
    return ended.catch(() => {});
  };
  ended.catch(() => {});
  onTestFinished(halt);
  return { ended, halt };
}

const coordinate = (address, name, keys, more = {}) =>
  connect(address, (server) =>
    dispatchAll(server, {
      notice: { queue: name, base: name, brief: '' },
      keys,
      room: () => 1,
      upkeep: async () => {},
      prepare: async () => ({}),
      accept: async () => true,
      ...more,
    }),
  );

const work = (address, perform, hasBase = () => false) =>
  connect(address, (server) => serve(server, { leaseMs: 30_000, hasBase, open: async () => perform }));

const waitingIn = (address, name) =>
  withServer(address, { signal: new AbortController().signal }, ({ redis }) =>
    redis.llen(`patchassay:${name}:wait`),
  );

it('a worker takes first the jobs whose base it has, and a job that fails is told of', async () => {
  const { queue } = await openFarm();
  const [done, reasons] = [[], []];
  const giveUp = async (keys, reason) => reasons.push(`${keys} ${reason}`);
  const all = ['a', 'b', 'c'].map((name) => coordinate(queue, name, [`${name}1`, `${name}2`], { giveUp }));
  for (const name of 'abc') await expect.poll(() => waitingIn(queue, name), PATIENCE).toBe(2);
  const perform = async ({ keys: [key] }) => {
    done.push(key);
    if (key === 'c2') throw new Error('broke');
    return {};
  };
  work(queue, perform, ({ base }) => base === 'b');
  await Promise.all(all.map(({ ended }) => ended));
  expect([done.slice(0, 2), done.length, reasons]).toEqual([['b1', 'b2'], 6, ['c2 broke']]);
});

it('a coordinator takes the answers that came while it was away, and has nothing done twice', async () => {
  const { queue } = await openFarm();
  const first = coordinate(queue, 'a', ['1', '2', '3']);
  await expect.poll(() => waitingIn(queue, 'a'), PATIENCE).toBe(3);
  await first.halt();
  await connect(queue, (server) => post(server, { queue: 'a', base: 'a', brief: '' })).ended;
  const [done, accepted] = [[], []];
  work(queue, async ({ keys }) => ({ count: done.push(...keys) }));
  await expect.poll(() => done.length, PATIENCE).toBe(3);
  await coordinate(queue, 'a', ['2', '3', '4'], { accept: async (keys) => accepted.push(...keys) > 0 }).ended;
  expect([done, accepted.sort()]).toEqual([
    ['1', '2', '3', '4'],
    ['2', '3', '4'],
  ]);
});

it('a job that three workers have died at goes to no fourth', async () => {
  const { queue } = await openFarm();
  const reasons = [];
  let deaths = 0;
  const { ended } = coordinate(queue, 'a', ['1'], { giveUp: async (_, reason) => reasons.push(reason) });
  connect(queue, (server) => {
    // All that the server sees of a death is that the lease is gone.
    const die = async () => {
      if (++deaths <= 3) await server.redis.del(await server.redis.keys('patchassay:a:*:lock'));
      return {};
    };
    return serve(server, { leaseMs: 30_000, hasBase: () => true, open: async () => die });
  });
  await ended;
  expect([deaths, reasons]).toEqual([3, [expect.stringContaining('3 workers died')]]);
});

it('a server that is full says so', async () => {
  const { queue } = await openFarm();
  await connect(queue, ({ redis }) => redis.config('SET', 'maxmemory', '1')).ended;
  await expect(coordinate(queue, 'a', ['1']).ended).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(/^The queue at 127\S+ refuses: OOM command not allowed/),
  });
});

it('a server that wants a password says where that goes', async () => {
  const { queue } = await openFarm();
  await connect(queue, ({ redis }) => redis.config('SET', 'requirepass', 'right')).ended;
  for (const address of [queue, queue.replace('//', '//:wrong@')])
    await expect(connect(address, () => {}).ended).rejects.toThrow('PATCHASSAY_QUEUE_PASSWORD');
});

it('a bad address is refused, and no password is shown', async () => {
  await expect(connect('localhost:6379', () => {}).ended).rejects.toThrow('such as redis://');
  const port = await freePort();
  await expect(connect(`redis://:hunter2@127.0.0.1:${port}`, () => {}).ended).rejects.toThrow(
    `Cannot use the queue at 127.0.0.1:${port}: connect ECONNREFUSED 127.0.0.1:${port}.`,
  );
});
