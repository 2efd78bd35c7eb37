// The queue's ceiling: jobs that do nothing, through a Redis of its own, to workers in processes of their own.
//
//   node benchmarks/queue.js [--jobs N]
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { cpus, tmpdir } from 'node:os';
import { parseArgs } from 'node:util';
import { dispatchAll } from '../dist/queue/dispatch.js';
import { serve } from '../dist/queue/serve.js';
import { withServer } from '../dist/queue/server.js';

const { values } = parseArgs({
  options: { jobs: { type: 'string', default: '20000' }, serve: { type: 'string' } },
});
const connect = (address, work) =>
  withServer(address, { signal: new AbortController().signal, tell: console.error }, work);

async function startServer() {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address();
  listener.close();
  const child = spawn('redis-server', ['--bind', '127.0.0.1', '--port', port, '--save', ''], {
    cwd: tmpdir(),
  });
  for await (const text of child.stdout.iterator({ destroyOnReturn: false }))
    if (text.includes('Ready to accept')) break;
  return { child, address: `redis://127.0.0.1:${port}` };
}

async function jobsASecond(address, workers, total) {
  const children = Array.from({ length: workers }, () => fork(process.argv[1], ['--serve', address]));
  try {
    await Promise.all(children.map((child) => once(child, 'message')));
    const answered = [];
    const start = performance.now();
    await connect(address, (server) =>
      dispatchAll(server, {
        notice: { queue: 'trivial', base: '', brief: '' },
        keys: Array.from({ length: total }, (_, index) => String(index)),
        room: () => 1,
        upkeep: async () => {},
        prepare: async () => ({}),
        accept: async (keys) => answered.push(...keys) > 0,
      }),
    );
    if (answered.length !== total || new Set(answered).size !== total)
      throw new Error('A job was lost or doubled.');
    return Math.round((1000 * total) / (performance.now() - start));
  } finally {
    for (const child of children) child.kill();
  }
}

if (values.serve) {
  await connect(values.serve, (server) => {
    process.send('ready');
    return serve(server, { leaseMs: 30_000, hasBase: () => true, open: async () => async () => ({}) });
  });
}

const { child, address } = await startServer();
try {
  console.log(`${values.jobs} jobs. Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}\n`);
  console.log('| Workers | Jobs a second |\n| --- | --- |');
  for (const workers of [1, 4])
    console.log(`| ${workers} | ${await jobsASecond(address, workers, Number(values.jobs))} |`);
} finally {
  child.kill();
}
