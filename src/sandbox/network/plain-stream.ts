import type { Http2Stream } from 'node:http2';
import { Duplex } from 'node:stream';

/**
 * An HTTP/2 stream that an HTTP/1 server may write to. That server ends a batch of writes with an empty one, at which
 * Node frees the batch before it is sent, and sends other memory. So this passes on one chunk at a time.
 */
export function plainStream(stream: Http2Stream): Duplex {
  const plain = new Duplex({
    read: () => void stream.resume(),
    write: (chunk: Buffer, _, done) => void (chunk.length > 0 ? stream.write(chunk, done) : done()),
    final: (done) => void stream.end(done),
    destroy(error, done) {
      stream.destroy();
      done(error);
    },
  });
  stream
    .on('data', (chunk) => plain.push(chunk) || stream.pause())
    .on('end', () => plain.push(null))
    .on('close', () => plain.destroy());
  return plain.on('error', () => {});
}
