import type { Json } from '../../common/worker/protocol.ts';

const MOST_CHARACTERS = 2 ** 20;
const DEEPEST = 100;
const LONGEST_ERROR = 500;

/** Any result as JSON, without losing what `JSON.stringify` would. Throws a RangeError past the size limit. */
export function plain(result: unknown): Json | undefined {
  const parents: unknown[] = [];
  let room = MOST_CHARACTERS;

  const fromObject = (value: object): Json | undefined => {
    if (value instanceof Uint8Array) return convert(Buffer.from(value).toString('latin1'));
    if (value instanceof Error) return describeError(value);
    if (value instanceof RegExp) return String(value);
    if (Array.isArray(value) || value instanceof Set || value instanceof Map) {
      return Array.from(value, (item) => convert(item) ?? null);
    }
    if ('toJSON' in value && typeof value.toJSON === 'function') return convert(value.toJSON());
    // With no prototype, a key named `__proto__` stays a key.
    const copy: Record<string, Json | undefined> = Object.create(null);
    for (const [key, item] of Object.entries(value)) copy[key] = convert(item);
    return copy as Json;
  };

  const convert = (value: unknown): Json | undefined => {
    room -= typeof value === 'string' ? value.length + 2 : 8;
    if (room < 0) throw new RangeError('The result is larger than 1 MiB.');
    if (value === undefined || value === null || typeof value === 'string' || typeof value === 'boolean')
      return value;
    if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
    if (typeof value === 'function') return '[function]';
    if (typeof value !== 'object') return String(value);
    if (parents.length >= DEEPEST || parents.includes(value)) return '[nested]';
    parents.push(value);
    const converted = fromObject(value);
    parents.pop();
    return converted;
  };
  return convert(result);
}

export function describeError(error: unknown): string {
  try {
    return (String(error) || 'Error').slice(0, LONGEST_ERROR);
  } catch {
    return 'Error';
  }
}
