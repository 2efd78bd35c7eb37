// Source that a patch carries as binary data, in a form that people can read. None of this is applied.
import { constants, inflateSync } from 'node:zlib';
import { MAX_PATCH_BYTES } from './limits.ts';
import { decodeLine, readBlock } from './read-binary.ts';
import { contentOf, decodeSource, isCode, isMostlyText } from './source-text.ts';

const MOST_GROWTH = 8;
const LEAST_ROOM = 10_000;

/** A delta is two sizes, and then orders to copy a part of the old file or to insert bytes. */
function insertedBy(delta: Buffer): Buffer {
  const afterSize = (at: number): number => at + delta.subarray(at).findIndex((byte) => byte < 0x80) + 1;
  const inserted = Buffer.alloc(delta.length);
  let length = 0;
  for (let at = afterSize(afterSize(0)); at < delta.length; ) {
    const order = delta[at] as number;
    if (order < 0x80) length += delta.copy(inserted, length, at + 1, at + 1 + order);
    else if (length > 0 && inserted[length - 1] !== 0x0a) inserted[length++] = 0x0a;
    // Each bit of a copy's order stands for one byte of it, and the highest for the order itself.
    at += order < 0x80 ? 1 + order : order.toString(2).replaceAll('0', '').length;
  }
  return inserted.subarray(0, length);
}

/** The text in a block of binary data, which may be cut off: the whole file, or the pieces that a delta inserts. */
export function unpack(
  path: string,
  [header = '', ...data]: string[],
): { text: string; isWhole: boolean } | undefined {
  let bytes: Buffer;
  try {
    const options = { maxOutputLength: MAX_PATCH_BYTES, finishFlush: constants.Z_SYNC_FLUSH };
    bytes = inflateSync(Buffer.concat(data.map(decodeLine)), options);
  } catch {
    return undefined;
  }
  const isWhole = header.startsWith('literal');
  if (!isWhole) bytes = insertedBy(bytes);
  const isText = isWhole ? contentOf(path, bytes) === 'text' : isCode(path, bytes) || isMostlyText(bytes);
  return isText && bytes.length > 0 ? { text: decodeSource(bytes), isWhole } : undefined;
}

/** A diff with the text of such source after each `GIT binary patch` line. It grows to a bounded size. */
export function withSourceUnpacked(diff: string): string {
  const lines = diff.split('\n');
  let [path, room] = ['', LEAST_ROOM + diff.length * MOST_GROWTH];
  return lines
    .map((line, index) => {
      if (line.startsWith('diff --git ')) path = line.replace(/"?\r?$/, '');
      const source =
        room > 0 && /^GIT binary patch\r?$/.test(line) && unpack(path, readBlock(lines, index + 1));
      if (!source) return line;
      const text = source.text.replace(/\n$/, '');
      const rest = text.length > room ? `\n[${text.length - room} more characters]` : '';
      const shown = `+${text.slice(0, room).replaceAll('\n', '\n+')}${rest}`;
      room -= text.length;
      return `${line}, ${source.isWhole ? 'whose file reads' : 'which inserts'}:\n${shown}`;
    })
    .join('\n');
}
