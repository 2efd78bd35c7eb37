import { generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seal, unseal } from '../../src/record/attest/envelope.ts';

const [ours, theirs] = [generateKeyPairSync('ed25519'), generateKeyPairSync('ed25519')];
const envelopeOf = (payload: Buffer, { privateKey } = ours) =>
  JSON.parse(seal(payload, privateKey).toString());
const open = (envelope: object, indent = 0) =>
  unseal(Buffer.from(JSON.stringify(envelope, null, indent).replaceAll('\n', '\r\n')), ours.publicKey);

test('every form that DSSE allows gives the same payload', () => {
  const form = fc.record({
    isUrlSafe: fc.boolean(),
    isPadded: fc.boolean(),
    keyid: fc.option(fc.string(), { nil: undefined }),
    cosigners: fc.nat(2),
    indent: fc.nat(2),
  });
  const property = fc.property(fc.uint8Array({ minLength: 1 }), form, (bytes, { keyid, ...chosen }) => {
    const payload = Buffer.from(bytes);
    const recode = (text: string): string => {
      const letters = chosen.isUrlSafe ? text.replaceAll('+', '-').replaceAll('/', '_') : text;
      return chosen.isPadded ? letters : letters.replaceAll('=', '');
    };
    const own = envelopeOf(payload);
    const others = [...envelopeOf(payload, theirs).signatures, { sig: 'c2hvcnQ=' }].slice(
      0,
      chosen.cosigners,
    );
    const signatures = [...others, { keyid, sig: recode(own.signatures[0].sig), cert: '' }];
    expect(open({ later: 1, ...own, payload: recode(own.payload), signatures }, chosen.indent)).toEqual(
      payload,
    );
  });
  fc.assert(property, { seed: 1 });
});

test("another's signature under our key's id, another type, bad base64 and no signature are refused", () => {
  const payload = Buffer.from('{}');
  const own = envelopeOf(payload);
  const signatures = [{ ...envelopeOf(payload, theirs).signatures[0], keyid: own.signatures[0].keyid }];
  expect(open({ ...own, signatures })).toMatch(/No signature holds/);
  expect(open({ ...own, signatures: [] })).toMatch(/No signature holds/);
  expect(open({ ...own, payloadType: 'text/plain' })).toMatch(/not of the type/);
  expect(open({ ...own, payload: `*${own.payload}` })).toMatch(/no DSSE envelope/);
});
