import { attempt } from 'es-toolkit/util';
import { InputError } from './input-error.ts';

/** What a byte order mark declares, if that is not UTF-8. Windows PowerShell's `>` writes the first. */
export function markedEncoding([first, second]: Uint8Array): 'utf-16le' | 'utf-16be' | undefined {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : undefined;
}

/** For a file that is kept as bytes: marked UTF-16 becomes UTF-8, a mark is dropped, and all else stays. */
export function unmarked(bytes: Buffer): Buffer {
  const encoding = markedEncoding(bytes);
  if (encoding) return Buffer.from(new TextDecoder(encoding).decode(bytes));
  return bytes.subarray(bytes.toString('hex', 0, 3) === 'efbbbf' ? 3 : 0);
}

/** UTF-16 with no mark, and UTF-32, decode with no error, to text in which every other character is a NUL. */
export const isMisdecoded = (text: string): boolean => /^(\0[^\0]|[^\0]\0)/.test(text);

/** A user's file as text, without its byte order mark. Bytes that are not UTF-8, or marked UTF-16, get the complaint. */
export function decodeInput(bytes: Uint8Array, complaint: string): string {
  const decoder = new TextDecoder(markedEncoding(bytes), { fatal: true });
  const [, text] = attempt(() => decoder.decode(bytes));
  if (text === null || isMisdecoded(text)) throw new InputError(complaint);
  return text;
}

/** A carriage return that survived in a block scalar of YAML would end up in a shell command. */
export const withPlainLines = (text: string): string => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
