import { type KeyObject, sign, verify } from 'node:crypto';
import { z } from 'zod';
import { parseIfValid } from '../../store/json-file.ts';
import { unmarked } from '../../verdict/input-text.ts';
import { keyId } from './keys.ts';

const PAYLOAD_TYPE = 'application/vnd.in-toto+json';
const MOST_SIGNATURES = 100;

/** Standard or URL-safe, with or without padding. Node's own decoder would pass over any other character. */
const base64 = z
  .string()
  .regex(/^[\w+/-]*={0,2}$/)
  .transform((text) => Buffer.from(text, 'base64'));

// `keyid` is a hint that no signature covers, so every signature is tried.
const envelopeFormat = z.object({
  payloadType: z.string(),
  payload: base64,
  signatures: z.array(z.object({ sig: base64.catch(Buffer.alloc(0)) })).max(MOST_SIGNATURES),
});

/** DSSE's pre-authentication encoding. */
const toSign = (payload: Buffer): Buffer =>
  Buffer.concat([Buffer.from(`DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${payload.length} `), payload]);

export function seal(payload: Buffer, key: KeyObject): Buffer {
  const signatures = [{ keyid: keyId(key), sig: sign(null, toSign(payload), key).toString('base64') }];
  const envelope = { payloadType: PAYLOAD_TYPE, payload: payload.toString('base64'), signatures };
  return Buffer.from(`${JSON.stringify(envelope)}\n`);
}

/** The payload, or why it cannot be believed. */
export function unseal(bytes: Buffer, key: KeyObject): Buffer | string {
  const envelope = parseIfValid(envelopeFormat, unmarked(bytes).toString());
  if (!envelope) return `The file is no DSSE envelope, or has over ${MOST_SIGNATURES} signatures.`;
  const { payloadType, payload, signatures } = envelope;
  if (payloadType !== PAYLOAD_TYPE) return `The envelope's payload is not of the type ${PAYLOAD_TYPE}.`;
  const signed = toSign(payload);
  return signatures.some(({ sig }) => verify(null, signed, key, sig))
    ? payload
    : 'No signature holds: the statement was changed, or another key signed it.';
}
