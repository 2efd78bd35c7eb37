import { type Bytes, toBuffer } from '../../../search/inputs/bytes/bytes.ts';

/** How far before a stretch its size may stand, and how much else that size may cover. */
const REACH = 32;

/** A number in an input that gives the length or the count of what follows. */
export interface SizeField {
  start: number;
  length: number;
  /** How much the number grows with each unit: 1 for a count, and the unit's size for a length. */
  counts: 'units' | 'bytes';
  /** The most that can be added to it. */
  room: number;
  plus(amount: number): Bytes;
}

type NumberInInput = Omit<SizeField, 'counts'> & { value: number };

function* binaryNumbers(bytes: Bytes, from: number, to: number): Generator<NumberInInput> {
  for (const length of [4, 2, 1]) {
    for (let start = to - length; start >= from; start--) {
      for (const order of ['BE', 'LE'] as const) {
        const value = toBuffer(bytes.slice(start, start + length))[`readUInt${order}`](0, length);
        const plus = (amount: number): Bytes => {
          const buffer = Buffer.alloc(length);
          buffer[`writeUInt${order}`](Math.max(0, value + amount), 0, length);
          return buffer.toString('latin1');
        };
        yield { start, length, value, room: 256 ** length - 1 - value, plus };
      }
    }
  }
}

function decimalNumbers(bytes: Bytes, from: number, to: number): NumberInInput[] {
  return Array.from(bytes.slice(from, to).matchAll(/\d+/g), ({ 0: digits, index }) => ({
    start: from + index,
    length: digits.length,
    value: Number(digits),
    room: Infinity,
    plus: (amount: number) => String(Math.max(0, Number(digits) + amount)),
  })).reverse();
}

/** The field that best fits the stretch at `start`, which has that many units and bytes. */
export function findSizeField(
  bytes: Bytes,
  start: number,
  size: Record<SizeField['counts'], number>,
): SizeField | undefined {
  const from = Math.max(0, start - REACH);
  // In plain text, a letter or a space is no number.
  const isText = /^[\t\n\r -~]*$/.test(bytes.slice(from, start));
  const numbers = [
    ...decimalNumbers(bytes, from, start),
    ...(isText ? [] : binaryNumbers(bytes, from, start)),
  ];
  const fits = numbers.flatMap((number) =>
    (['bytes', 'units'] as const).map((counts) => ({ ...number, counts, off: number.value - size[counts] })),
  );
  return fits
    .filter(({ off, counts }) => off >= -1 && off <= (counts === 'bytes' ? REACH : 1))
    .sort((a, b) => Math.abs(a.off) - Math.abs(b.off))[0];
}
