// Runs in the sandbox. It carries each connection to its port over the conversation, and runs the agent's command.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:http2';
import { type AddressInfo, createServer, Socket } from 'node:net';
import { constants } from 'node:os';
import { Duplex, pipeline } from 'node:stream';

const [heard, answered, token, command = ''] = process.argv.slice(2);

const conversation = Duplex.from({
  readable: new Socket({ fd: Number(heard), writable: false }),
  writable: new Socket({ fd: Number(answered), readable: false }),
});
// HTTP/2 serves only to put many streams on one conversation.
const session = connect('http://host', { createConnection: () => conversation });
const server = createServer((socket) => {
  pipeline(socket, session.request({ ':method': 'POST', ':path': '/' }), socket, () => {});
});
await once(server.listen(0, '127.0.0.1'), 'listening');

const env = {
  ...process.env,
  GATEWAY_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${token}`,
};
spawn('/bin/sh', ['-c', command], { stdio: 'inherit', env }).on('exit', (status, signal) =>
  process.exit(status ?? 128 + constants.signals[signal as NodeJS.Signals]),
);
