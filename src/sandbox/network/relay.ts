// Runs in the sandbox. It carries each connection to its ports over the conversation, to `forwarder.ts`.
import { once } from 'node:events';
import { connect } from 'node:http2';
import { createServer, Socket } from 'node:net';
import { Duplex } from 'node:stream';

const [heard, answered, proxyPort, ...destinations] = process.argv.slice(2);

const conversation = Duplex.from({
  readable: new Socket({ fd: Number(heard), writable: false }),
  writable: new Socket({ fd: Number(answered), readable: false }),
});
// HTTP/2 serves only to put many streams on one conversation.
const session = connect('http://host', { createConnection: () => conversation, maxSessionMemory: 256 });

function carry(socket: Socket, destination?: string): void {
  const stream = session.request({ ':method': 'POST', ':path': '/', destination });
  socket.on('error', () => {}).pipe(stream);
  stream.on('error', () => socket.destroy()).pipe(socket);
  // It is ended and not reset, since HTTP/2 takes many resets for an attack.
  socket.on('close', () => stream.unpipe().resume().end());
  stream.on('close', () => socket.end());
}

function listen(host: string, port: number, destination?: string): Promise<unknown> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => carry(socket, destination));
  return once(server.listen(port, host), 'listening');
}

await listen('127.0.0.1', Number(proxyPort));
// Go and Java use no proxy for loopback, so an allowed port of the host's is also a port here.
for (const destination of destinations) {
  const [, address, port] = /^(?:\[?([\d.]+|(?<=\[).+?)\]?|.+):(\d+)$/.exec(destination) ?? [];
  // Clients that use the proxy reach it even if the port is taken or privileged.
  for (const host of address ? [address] : ['127.0.0.1', '::1'])
    await listen(host, Number(port), destination).catch(() => {});
}
console.log('ready');
