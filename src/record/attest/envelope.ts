import { type KeyObject, sign, verify } from 'node:crypto';
import { z } from 'zod';
import { keyId } from './keys.ts';

const PAYLOAD_TYPE = 'application/vnd.in-toto+json';

const envelopeFormat = z.object({
  payload: z.string(),
  signatures: z.tuple([z.object({ sig: z.string() })]),
});

/** DSSE's pre-authentication encoding. */
const toSign = (payload: Buffer): Buffer =>
  Buffer.concat([Buffer.from(`DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${payload.length} `), payload]);

function write(payload: Buffer, signature: Buffer, key: KeyObject): Buffer {
  const signatures = [{ keyid: keyId(key), sig: signature.toString('base64') }];
  const envelope = { payloadType: PAYLOAD_TYPE, payload: payload.toString('base64'), signatures };
  return Buffer.from(`${JSON.stringify(envelope)}\n`);
}

export const seal = (payload: Buffer, key: KeyObject): Buffer =>
  write(payload, sign(null, toSign(payload), key), key);

function partsOf(bytes: Buffer): { payload: Buffer; signature: Buffer } | undefined {
  try {
    const { payload, signatures } = envelopeFormat.parse(JSON.parse(new TextDecoder().decode(bytes)));
    return { payload: Buffer.from(payload, 'base64'), signature: Buffer.from(signatures[0].sig, 'base64') };
  } catch {
    return undefined;
  }
}

/** The payload, or why it cannot be believed. */
export function unseal(bytes: Buffer, key: KeyObject): Buffer | string {
  const parts = partsOf(bytes);
  if (!parts) return 'The file is no DSSE envelope with one signature.';
  const { payload, signature } = parts;
  if (!verify(null, toSign(payload), key, signature))
    return 'The signature does not hold: the statement was changed, or another key signed it.';
  // A signature covers neither the key's id, nor JSON's spaces, nor base64's spare bits.
  return bytes.equals(write(payload, signature, key))
    ? payload
    : 'The envelope was changed around its statement, as by a formatter or by other line ends.';
}
