import { createReadStream } from 'node:fs';
import { InputError } from '../verdict/input-error.ts';
import { isMisdecoded, markedEncoding } from '../verdict/input-text.ts';
import { checkFile, MIB, NOT_UTF8, refuseUnreadable } from './json-file.ts';

const NEWLINE = 0x0a;

export interface NumberedLine {
  /** Counted from 1. */
  number: number;
  text: string;
  /** False for a last line that no line end follows. */
  isEnded: boolean;
}

export interface Bounds {
  fileBytes: number;
  lineBytes: number;
}

async function* utf8Chunks(file: string): AsyncGenerator<Buffer> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let isFirst = true;
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    if (isFirst && markedEncoding(chunk)) decoder = new TextDecoder(markedEncoding(chunk));
    const bytes = decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk;
    if (isFirst && isMisdecoded(bytes.toString('latin1', 0, 2)))
      throw new InputError(`${file}:1: ${NOT_UTF8}`);
    isFirst = false;
    yield bytes;
  }
}

/** The lines of a text file that are not blank, one in memory at a time. */
export async function* readLines(file: string, bounds: Bounds): AsyncGenerator<NumberedLine> {
  await checkFile(file, bounds.fileBytes);
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let [number, bytes] = [1, 0];
  let parts: Buffer[] = [];
  const add = (part: Buffer): void => {
    bytes += part.length;
    if (bytes > bounds.lineBytes)
      throw new InputError(`${file}:${number}: The line is over the limit of ${bounds.lineBytes / MIB} MiB.`);
    parts.push(part);
  };
  const take = (isEnded: boolean): NumberedLine => {
    try {
      // A line that a kill cut short may end inside a character.
      return { number, text: decoder.decode(Buffer.concat(parts), { stream: !isEnded }).trim(), isEnded };
    } catch {
      throw new InputError(`${file}:${number}: ${NOT_UTF8}`);
    } finally {
      [number, bytes, parts] = [number + 1, 0, []];
    }
  };

  try {
    for await (const chunk of utf8Chunks(file)) {
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        add(chunk.subarray(start, end));
        start = end + 1;
        const line = take(true);
        if (line.text) yield line;
      }
      add(chunk.subarray(start));
    }
  } catch (error) {
    refuseUnreadable(file, error);
  }
  const last = take(false);
  if (last.text) yield last;
}
