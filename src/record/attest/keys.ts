import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { MIB, readTextFile } from '../../store/json-file.ts';
import { InputError } from '../../verdict/input-error.ts';
import { sha256 } from '../../workspace/cache.ts';

export async function readKey(file: string, half: 'private' | 'public'): Promise<KeyObject> {
  const text = (await readTextFile(file, MIB)).replace(/\s*[\r\n]\s*/g, '\n').trim();
  try {
    // The empty passphrase keeps OpenSSL from asking for one.
    const key = half === 'private' ? createPrivateKey({ key: text, passphrase: '' }) : createPublicKey(text);
    if (key.asymmetricKeyType === 'ed25519') return key;
  } catch {
    // Told below.
  }
  throw new InputError(
    `${file} is not an Ed25519 ${half} key in PEM, with no passphrase. \`patchassay attest keygen FILE\` makes one.`,
  );
}

export const keyId = (key: KeyObject): string =>
  sha256((key.type === 'private' ? createPublicKey(key) : key).export({ type: 'spki', format: 'der' }));

/** Writes a new private key to `file`, and its public half to `file.pub`. */
export async function writeKeyPair(file: string): Promise<void> {
  const taken = [file, `${file}.pub`].find((path) => existsSync(path));
  if (taken) throw new InputError(`${taken} exists already, and is left as it is.`);
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  try {
    await writeFile(file, privateKey.export({ type: 'pkcs8', format: 'pem' }), { flag: 'wx', mode: 0o600 });
    await writeFile(`${file}.pub`, publicKey.export({ type: 'spki', format: 'pem' }), { flag: 'wx' });
  } catch (error) {
    throw new InputError(`Cannot write ${file} (${(error as NodeJS.ErrnoException).code}).`);
  }
}
