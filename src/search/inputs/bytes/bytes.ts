import { hexEscape } from '../../../languages/common/patterns.ts';
import type { Json } from '../../../languages/common/worker/protocol.ts';
import { show } from '../json/json.ts';

/** A file's content, one character a byte, so that text tools and sets work on it. */
export type Bytes = string;

export const LARGEST_INPUT = 2 ** 20;

export const toBuffer = (bytes: Bytes): Buffer => Buffer.from(bytes, 'latin1');

/** As a finding's `input`. */
export const toJson = (bytes: Bytes): Json => ({ base64: toBuffer(bytes).toString('base64') });

export const fromJson = (input: unknown): Bytes =>
  Buffer.from((input as { base64?: string } | null)?.base64 ?? '', 'base64').toString('latin1');

/** On one short line, with all but ASCII in hex. */
export function showBytes(bytes: Bytes): string {
  const shown = show(bytes.slice(0, 2 ** 16)).replace(/\\u00(..)/g, '\\x$1');
  return shown.replace(/[\x80-\xff](?<!›×)/g, hexEscape);
}

export const replaceAt = (bytes: Bytes, at: number, length: number, piece: Bytes): Bytes =>
  bytes.slice(0, at) + piece + bytes.slice(at + length);

/** Takes from each source in turn, so that a cut at `most` leaves none out. */
export function* roundRobin<T>(sources: Iterable<T>[]): Generator<T> {
  let open = sources.map((source) => source[Symbol.iterator]());
  while (open.length > 0) {
    const steps = open.map((iterator) => iterator.next());
    for (const { done, value } of steps) if (!done) yield value;
    open = open.filter((_, index) => !steps[index]?.done);
  }
}
