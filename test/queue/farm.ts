import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { newCache } from '../support/cache.ts';
import { newFolder } from '../support/cases.ts';
import { MAIN, QUICK_START } from '../support/cli.ts';

export const PATIENCE = { timeout: 200_000, interval: 20 };

/** A process that ends with the test. */
function start(program, args, env = {}) {
  const child = spawn(program, args, { env: { ...process.env, ...QUICK_START, ...env }, cwd: newFolder() });
  const ended = once(child, 'close').then(([status]) => status);
  const running = {
    output: '',
    ended,
    says: (text) => expect.poll(() => running.output, PATIENCE).toContain(text),
    kill(signal = 'SIGKILL') {
      child.kill(signal);
      return ended;
    },
  };
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (data) => {
      running.output += data;
    });
  onTestFinished(() => running.kill());
  return running;
}

export async function freePort() {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address();
  listener.close();
  return port;
}

/** A real server that keeps nothing on disk, and workers that share no cache with anyone. */
export async function openFarm() {
  const port = await freePort();
  const queue = `redis://127.0.0.1:${port}`;
  const startServer = async () => {
    const server = start('redis-server', ['--bind', '127.0.0.1', '--port', String(port), '--save', '']);
    await server.says('Ready to accept');
    return server;
  };
  const patchassay = (args, env) => start(process.execPath, [MAIN, ...args, '--queue', queue], env);
  return {
    queue,
    server: await startServer(),
    startServer,
    patchassay,
    worker: (env) => patchassay(['worker', '--lease', '4s'], { PATCHASSAY_CACHE: newCache(), ...env }),
  };
}
