// Requests and replies come from others, so each field is read as if it could be anything.
import { isPlainObject } from 'es-toolkit/predicate';

export type JsonFields = Record<string, unknown>;

export const fields = (value: unknown): JsonFields => (isPlainObject(value) ? value : {});

export const list = (value: unknown): JsonFields[] => (Array.isArray(value) ? value.map(fields) : []);

export const text = (value: unknown): string => (typeof value === 'string' ? value : '');

export const count = (value: unknown): number | undefined =>
  Number.isSafeInteger(value) && (value as number) >= 0 ? (value as number) : undefined;

export const asText = (value: unknown): string =>
  typeof value === 'string' ? value : (JSON.stringify(value) ?? '');

/** Content is text, or a list of parts, of which some hold text. */
export const contentText = (content: unknown, between = ''): string =>
  Array.isArray(content)
    ? list(content)
        .map((part) => text(part.text) || text(part.refusal))
        .join(between)
    : text(content);

export function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

export const isDeeperThan = (value: unknown, levels: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (levels === 0 || Object.values(value).some((inner) => isDeeperThan(inner, levels - 1)));
