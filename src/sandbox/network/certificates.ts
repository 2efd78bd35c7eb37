import { KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';
import * as x509 from '@peculiar/x509';
import { withoutBrackets } from './access.ts';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 86_400_000;

export interface Certificates {
  /** For the sandbox to trust, as PEM. Its key is thrown away once it has signed. */
  authority: string;
  identity: SecureContext;
}

/** Makes an authority for one run, and by it a certificate for these hosts. */
export async function certify(hostnames: string[]): Promise<Certificates> {
  const newKeys = () => webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const [signer, own] = [await newKeys(), await newKeys()];
  const issuer = 'CN=patchassay forwarder';
  const sign = async (subject: string, publicKey: webcrypto.CryptoKey, extensions: x509.Extension[]) => {
    const certificate = await x509.X509CertificateGenerator.create({
      ...{ subject, issuer, publicKey, signingKey: signer.privateKey, signingAlgorithm: ALGORITHM },
      ...{ notBefore: new Date(Date.now() - DAY_MS), notAfter: new Date(Date.now() + 30 * DAY_MS) },
      // Python 3.13 refuses a certificate that lacks these two.
      extensions: [
        await x509.SubjectKeyIdentifierExtension.create(publicKey),
        await x509.AuthorityKeyIdentifierExtension.create(signer.publicKey),
        ...extensions,
      ],
    });
    return certificate.toString('pem');
  };
  const names = [...new Set(hostnames.map(withoutBrackets))];
  const authority = await sign(issuer, signer.publicKey, [
    new x509.BasicConstraintsExtension(true, 0, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
  ]);
  const cert = await sign('CN=registry', own.publicKey, [
    new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
    new x509.SubjectAlternativeNameExtension(
      names.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value })),
    ),
  ]);
  const key = KeyObject.from(own.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return { authority, identity: createSecureContext({ cert, key }) };
}
