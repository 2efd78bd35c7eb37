import { request } from 'node:http';
import { Duplex } from 'node:stream';

const LONGEST_HEAD = 2 ** 21;
// With these the parser would judge the body's length too, and refuse a head that has two of them.
const FRAMING = /^(?=content-length|transfer-encoding|upgrade)/gim;
const SET_ASIDE = 'set-aside-';

export type Header = [name: string, value: string];

/** Browsers and many servers end a line at a lone CR or LF. */
export const withFullLineEnds = (text: string): string => text.replace(/\r\n|\r|\n/g, '\r\n');

/**
 * The headers that Node's HTTP parser finds before the first empty line, with their names in lower case.
 * Nothing if it refuses them. It reads from memory, and opens no socket.
 */
export function parseHeaders(lines: string): Promise<Header[] | undefined> {
  const head = `HTTP/1.1 200 OK\r\n${withFullLineEnds(lines).replace(FRAMING, SET_ASIDE)}\r\n\r\n`;
  const stream = new Duplex({ read() {}, write: (_chunk, _encoding, done) => done() });
  return new Promise<Header[] | undefined>((resolve) => {
    const settings = {
      createConnection: () => stream,
      insecureHTTPParser: true,
      maxHeaderSize: LONGEST_HEAD,
    };
    request(settings, (response) => {
      const { rawHeaders } = response.on('error', () => {});
      resolve(
        rawHeaders.flatMap((name, index): Header[] =>
          index % 2 ? [] : [[name.toLowerCase().replace(SET_ASIDE, ''), rawHeaders[index + 1] ?? '']],
        ),
      );
    })
      .on('error', () => resolve(undefined))
      .on('close', () => resolve(undefined))
      .end();
    stream.push(head);
    stream.push(null);
  }).finally(() => stream.destroy());
}
