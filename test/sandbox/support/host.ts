import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/** For `expect.poll`. It only catches a hang. */
export const PATIENCE = { timeout: 30_000, interval: 20 };

/** A listener that lasts for one test and counts its visitors: on a Unix socket, or else on loopback. */
export async function listen(path?: string) {
  const listener = { visits: 0, address: '' };
  const server = createServer((socket) => {
    listener.visits++;
    socket.on('error', () => {}).end('GREETING');
  });
  server.listen(path ? { path, writableAll: path.startsWith('/') } : { host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const address = path ? { path } : { host: '127.0.0.1', port: (server.address() as AddressInfo).port };
  listener.address = JSON.stringify(address);
  return listener;
}

/** A command that prints what a listener says, or why it could not be reached. */
export const visit = (address: string) =>
  `node -e 'net.connect(${address}).on("error", (e) => { console.log(e.code); process.exit(1) }).pipe(process.stdout)'`;

function commandLine(pid: string) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  } catch {
    return '';
  }
}

/** A long `sleep` that no other test uses, and the means to find it on the host. */
export function sleeper() {
  const seconds = `300.${randomInt(1e11, 1e12)}`;
  const find = (matches: (line: string) => boolean) =>
    readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && matches(commandLine(pid)));
  /** The sleeps, and every stage of the sandbox that was given the command. */
  const traces = () => find((line) => line.includes(seconds));
  onTestFinished(() => {
    for (const pid of traces()) process.kill(Number(pid), 'SIGKILL');
  });
  return {
    command: `sleep ${seconds}`,
    /** Leaves its parent, its session and its output behind, as a daemon does. */
    daemon: `(setsid sleep ${seconds} </dev/null >/dev/null 2>&1 8>&- 9>&- &)`,
    running: () => find((line) => line === `sleep\0${seconds}\0`),
    traces,
  };
}
