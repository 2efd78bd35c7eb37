import { InputError } from './input-error.ts';

/** A user's file as text, without its byte order mark. Bytes that are not UTF-8 get the complaint. */
export function decodeInput(bytes: Uint8Array, complaint: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(complaint);
  }
}

/** A carriage return that survived in a block scalar of YAML would end up in a shell command. */
export const withPlainLines = (text: string): string => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
