import type { Lead } from '../verdict/verdict.ts';
import type { Fragment, Unit } from './outline.ts';
import { quote } from './tokens.ts';

/** A condition is quoted without the brackets that its statement needs. */
export const quoteCode = ({ role, text, node, language }: Fragment): string =>
  quote(
    role === 'branch' && language.is(node.field('condition'), 'parentheses')
      ? text.slice(1).replace(/\)$/, '')
      : text,
  );

/** A terminal shows only the summary, so that starts with the place. */
export function leadAt(kind: string, file: string, line: number, { name }: Unit, what: string): Lead {
  return { kind, summary: `${file}:${line}${name ? `, in ${quote(name)}` : ''}: ${what}`, file, line };
}
