import type { Lead } from '../verdict/verdict.ts';
import type { Fragment, Unit } from './outline.ts';
import { quote } from './tokens.ts';

const MOST_LEADS_A_KIND = 3;

/** A condition is quoted without the brackets that its statement needs. */
export const quoteCode = ({ role, text, node, file }: Fragment): string =>
  quote(
    role === 'branch' && file.language.is(node.field('condition'), 'parentheses')
      ? text.slice(1).replace(/\)$/, '')
      : text,
  );

/** A terminal shows only the summary, so that starts with the place. */
export function leadAt(kind: string, { file: { path }, name }: Unit, line: number, what: string): Lead {
  return { kind, summary: `${path}:${line}${name ? `, in ${quote(name)}` : ''}: ${what}`, file: path, line };
}

/** The first few leads of one kind. The last of them says how many more there are. */
export function capped(leads: Lead[]): Lead[] {
  const more = leads.length - MOST_LEADS_A_KIND;
  const shown = leads.slice(0, MOST_LEADS_A_KIND);
  const last = shown.at(-1);
  if (last && more > 0) last.summary += ` The patch has ${more} more of this kind.`;
  return shown;
}
