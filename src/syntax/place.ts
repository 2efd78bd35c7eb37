import type { Lead } from '../verdict/verdict.ts';
import type { Unit } from './outline.ts';
import { quote } from './tokens.ts';

/** A terminal shows only the summary, so that starts with the place. */
export function leadAt(kind: string, file: string, line: number, { name }: Unit, what: string): Lead {
  return { kind, summary: `${file}:${line}${name ? `, in ${quote(name)}` : ''}: ${what}`, file, line };
}
