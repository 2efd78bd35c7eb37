import { MAX_PATCH_BYTES, MAX_PATCH_LINES } from './limits.ts';
import { PatchRefusal } from './refusal.ts';
import { decodeSource, encodingOf } from './source-text.ts';
import { isBlank } from './text.ts';

export interface PatchText {
  /** Without their newlines, but with any carriage returns. */
  lines: string[];
  endsInNewline: boolean;
}

export function decodePatch(patch: Uint8Array, repairs: Set<string>): PatchText {
  if (patch.length > MAX_PATCH_BYTES) {
    throw new PatchRefusal(`The patch is larger than the limit of ${MAX_PATCH_BYTES / 2 ** 20} MiB.`);
  }
  const bytes = Buffer.from(patch.buffer, patch.byteOffset, patch.length);
  const text = withoutByteOrderMark(bytes, repairs).toString('latin1');
  if (isBlank(text)) throw new PatchRefusal('The patch is empty.');
  if (!text.includes('\n') && text.includes('\r')) {
    throw new PatchRefusal("The patch's lines end in CR alone. Save it with LF or CRLF endings.");
  }

  const lines = text.split('\n', MAX_PATCH_LINES + 2);
  const endsInNewline = text.endsWith('\n');
  if (endsInNewline) lines.pop();
  if (lines.length > MAX_PATCH_LINES) {
    throw new PatchRefusal(`The patch has more than the limit of ${MAX_PATCH_LINES} lines.`);
  }
  // A file's own escape codes come after the line's sign, so one at the start is the terminal's.
  if (lines.some((line) => line.startsWith('\x1b[') && /^.\[[\d;]*m([+-]|@@|diff )/.test(line))) {
    throw new PatchRefusal('The patch holds terminal color codes. Make it again with --color=never.');
  }
  return { lines, endsInNewline };
}

function withoutByteOrderMark(bytes: Buffer, repairs: Set<string>): Buffer {
  if (bytes.toString('hex', 0, 3) === 'efbbbf') {
    repairs.add("Removed the patch's byte order mark.");
    return bytes.subarray(3);
  }
  if (!encodingOf(bytes)) return bytes;
  repairs.add('Converted the patch from UTF-16 to UTF-8.');
  return Buffer.from(decodeSource(bytes));
}
