import { createReadStream } from 'node:fs';
import { InputError } from '../verdict/input-error.ts';

// Local servers take keys such as `ollama` or `none`, which are words too.
const SHORTEST_SECRET = 8;
// A shorter one may be a made-up word, which a source can hold by chance.
const SHORTEST_REAL_KEY = 16;

export function readKey(variable: string): string {
  const key = process.env[variable]?.trim();
  if (!key) throw new InputError(`The variable ${variable} must hold a key, and is not set.`);
  if (!/^[\x21-\x7e]+$/.test(key))
    throw new InputError(`The key in ${variable} has a space, a line break or a character outside ASCII.`);
  return key;
}

/** The values that must reach no sandbox, log or store. */
export const secretsIn = (variables: string[]): string[] =>
  [...new Set(variables.map(readKey))].filter((key) => key.length >= SHORTEST_SECRET);

export const realKeys = (secrets: string[]): string[] =>
  secrets.filter(({ length }) => length >= SHORTEST_REAL_KEY);

/** Searches a file of any size, a part at a time. */
export async function fileHoldsAny(file: string, secrets: string[]): Promise<boolean> {
  if (secrets.length === 0) return false;
  const longest = Math.max(...secrets.map(({ length }) => length));
  let part = Buffer.alloc(0);
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    part = Buffer.concat([part.subarray(-longest), chunk]);
    if (secrets.some((secret) => part.includes(secret))) return true;
  }
  return false;
}

/** Also finds a secret as JSON writes it. */
export const redact = (text: string, secrets: string[]): string =>
  secrets
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), secret.replaceAll('/', '\\/')])
    .reduce((rest, secret) => rest.replaceAll(secret, '[key]'), text);
