// Git calls any file with a NUL binary, and yet Node, a shell or a compiler may run it.
import { isUtf8 } from 'node:buffer';
import { asUtf8 } from './text.ts';

const CODE_FILE =
  /\.([cm]?[jt]sx?|vue|svelte|py[wx]?|pth|go|rs|java|kts?|scala|groovy|gradle|[ch](pp|xx)?|cc|hh|inc|inl|s|asm|mm?|cs|swift|rb|php|p[lm]|lua|(ba|z|k)?sh|ps1|bat|cmd|dart|exs?|erl|hs|ml|clj|zig)$/i;
/** How pictures, fonts, sound, video and PDF start. */
const MEDIA =
  /^(\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF|BM.{4}\0{4}|II\*\0|MM\0\*|\0\0.\0|\0.\0\0\0|wOF[F2]|OTTO|OggS|ID3|fLaC|\0.{3}ftyp|%PDF-)/s;
/** Those that start with a word can start a script too, which must open a comment or a string before its first NUL. */
const SCRIPT_START = /^\w[^\0]*?(\/[/*]|<!--|[=(;,\s]['"`#])/;
const SAMPLE_BYTES = 2 ** 16;
const LEAST_SHARE_OF_TEXT = 0.95;

export const isCode = (path: string, bytes: Buffer): boolean =>
  CODE_FILE.test(path) || bytes.toString('latin1', 0, 2) === '#!';

/** NULs do not count, as they may be padding or half of UTF-16. */
export function isMostlyText(bytes: Buffer): boolean {
  const text = bytes.toString('utf8', 0, SAMPLE_BYTES).replaceAll('\0', '');
  return text.replace(/[^\P{Cc}\s]|\ufffd/gu, '').length > text.length * LEAST_SHARE_OF_TEXT;
}

export function contentOf(path: string, bytes: Buffer): 'text' | 'media' | 'binary' {
  if (!bytes.includes(0) || isCode(path, bytes)) return 'text';
  const start = bytes.toString('latin1', 0, SAMPLE_BYTES);
  if (MEDIA.test(start) && !SCRIPT_START.test(start)) return 'media';
  return encodingOf(bytes) || isMostlyText(bytes) ? 'text' : 'binary';
}

/** What a byte order mark declares, if that is not UTF-8. */
export function encodingOf(bytes: Buffer): 'utf-16le' | 'utf-16be' | undefined {
  const mark = bytes.toString('hex', 0, 2);
  return mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : undefined;
}

export function decodeSource(bytes: Buffer): string {
  const encoding = encodingOf(bytes);
  return encoding ? new TextDecoder(encoding).decode(bytes) : decodeExactly(bytes);
}

/** A byte that is no part of a UTF-8 character becomes U+DC00 plus its value, as in Python, so that none is lost. */
export function decodeExactly(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes
    .toString('latin1')
    .replace(
      /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g,
      (run) =>
        isUtf8(Buffer.from(run, 'latin1'))
          ? asUtf8(run)
          : run.replace(/./gs, (byte) => String.fromCharCode(0xdc00 + byte.charCodeAt(0))),
    );
}

/** The inverse of `decodeExactly`. */
export const encodeExactly = (text: string): Buffer =>
  Buffer.concat(
    text
      .split(/([\udc80-\udcff])/u)
      .map((part, index) => (index % 2 ? Buffer.of(part.charCodeAt(0) - 0xdc00) : Buffer.from(part))),
  );
