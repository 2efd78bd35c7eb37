import { inflateSync } from 'node:zlib';
import { type BinaryData, PatchRefusal } from './file-patch.ts';
import { MAX_CONTENT_BYTES } from './limits.ts';
import { lineAt } from './text.ts';

const BLOCK = /^(literal|delta) (\d+)$/;
const BASE85 = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
const LINE_LENGTHS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';

export const damaged = (name: string): PatchRefusal =>
  new PatchRefusal(`The binary data of ${name} is damaged or cut off.`);

/** Reads the data after a `GIT binary patch` line. The second block, for undoing, is skipped. */
export function readBinary(lines: string[], at: number, name: string): { binary: BinaryData; next: number } {
  const block = readBlock(lines, at);
  const resultBytes = resultSize(block);
  if (resultBytes === undefined) throw damaged(name);
  let next = at + block.length + 1;
  if (BLOCK.test(lineAt(lines, next))) next += readBlock(lines, next).length + 1;
  return { binary: { lines: block, resultBytes }, next };
}

export function readBlock(lines: string[], at: number): string[] {
  const block = [lineAt(lines, at)];
  while (/^[A-Za-z][!-~]+$/.test(lineAt(lines, at + block.length))) {
    block.push(lineAt(lines, at + block.length));
  }
  return block;
}

/** The size of the patched file, known before git spends memory on it. */
function resultSize([header = '', ...data]: string[]): number | undefined {
  const [, kind, size] = BLOCK.exec(header) ?? [];
  if (!kind || data.length === 0) return undefined;
  if (kind === 'literal' || Number(size) > MAX_CONTENT_BYTES) return Number(size);
  try {
    const delta = inflateSync(Buffer.concat(data.map(decodeLine)), { maxOutputLength: Number(size) });
    return Math.max(delta.length, sizeInDelta(delta));
  } catch {
    return undefined;
  }
}

export function decodeLine(line: string): Buffer {
  const bytes = Buffer.alloc(Math.ceil(line.length / 5) * 4);
  for (let group = 0; group * 5 + 1 < line.length; group++) {
    const digits = [...line.slice(group * 5 + 1, group * 5 + 6)];
    const word = digits.reduce((sum, digit) => sum * 85 + BASE85.indexOf(digit), 0);
    bytes.writeUInt32BE(word, group * 4);
  }
  return bytes.subarray(0, LINE_LENGTHS.indexOf(line.charAt(0)) + 1);
}

/** A delta starts with the old and the new size, seven bits a byte, low bits first. */
function sizeInDelta(delta: Buffer): number {
  const isLast = (byte: number) => byte < 0x80;
  const rest = delta.subarray(delta.findIndex(isLast) + 1);
  return rest.subarray(0, rest.findIndex(isLast) + 1).reduceRight((size, b) => size * 128 + (b & 0x7f), 0);
}
