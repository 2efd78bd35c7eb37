import { createHash, X509Certificate } from 'node:crypto';

const bigEndian = (value: number, bytes: number): Buffer =>
  Buffer.from(value.toString(16).padStart(2 * bytes, '0'), 'hex');
const counted = (data: Buffer, bytes: number): Buffer[] => [bigEndian(data.length, bytes), data];

/** Certificates as a JKS file, since Java reads no PEM. It has Java's usual password. */
export function javaTrustStore(certificates: string[]): Buffer {
  const [magic, version, trustedEntry] = [0xfeedfeed, 2, 2];
  const body = Buffer.concat([
    ...[magic, version, certificates.length].map((value) => bigEndian(value, 4)),
    ...certificates.flatMap((pem, index) => [
      bigEndian(trustedEntry, 4),
      ...counted(Buffer.from(String(index)), 2),
      bigEndian(Date.now(), 8),
      ...counted(Buffer.from('X.509'), 2),
      ...counted(new X509Certificate(pem).raw, 4),
    ]),
  ]);
  const password = Buffer.from('changeit', 'utf16le').swap16();
  return Buffer.concat([
    body,
    createHash('sha1').update(password).update('Mighty Aphrodite').update(body).digest(),
  ]);
}
