import { readSync, writeSync } from 'node:fs';
import type { Reply } from '../../common/worker/protocol.ts';

const REQUESTS = Number(process.argv[2]);
const REPLIES = Number(process.argv[3]);
const NEWLINE = 10;
// Taken now, before probed code or a watcher can replace them.
const [read, write, { parse, stringify }] = [readSync, writeSync, JSON];

/** Blocks until the verifier's next line, so that a waiting worker holds nothing in the event loop. */
export function receive<T>(): T | undefined {
  const chunks: Buffer[] = [];
  for (;;) {
    const chunk = Buffer.allocUnsafe(2 ** 16);
    const length = read(REQUESTS, chunk);
    if (length === 0) return undefined;
    chunks.push(chunk.subarray(0, length));
    // The verifier sends one line and then waits, so a line ends where a read does.
    if (chunk[length - 1] === NEWLINE) return parse(Buffer.concat(chunks).toString()) as T;
  }
}

export function send(reply: Reply): void {
  const bytes = Buffer.from(`${stringify(reply)}\n`);
  for (let sent = 0; sent < bytes.length; ) sent += write(REPLIES, bytes, sent);
}
