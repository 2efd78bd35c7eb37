// An advisory in the Open Source Vulnerability format. Only `id` is required of it here.
import { z } from 'zod';
import { parseAs, readJsonFile } from '../../store/json-file.ts';
import { oneLine } from '../draft.ts';

const MOST_TITLE_CHARACTERS = 120;

const text = z.string().nullish();
const listOf = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

const range = z.object({ type: text, events: listOf(z.object({ fixed: text })) });

const osvSchema = z.object({
  id: z.string().trim().min(1, 'must not be empty'),
  summary: text,
  details: text,
  withdrawn: text,
  aliases: listOf(z.string()),
  affected: listOf(z.object({ ranges: listOf(range), database_specific: z.unknown().optional() })),
  database_specific: z.unknown().optional(),
});

export interface Advisory {
  id: string;
  title?: string;
  /** Markdown. */
  report: string;
  cwes: number[];
  fixCommits: string[];
  isWithdrawn: boolean;
}

/** The format has no field for a weakness, so each database keeps it under a key of its own. */
function cwesIn(values: unknown[]): number[] {
  const cwes = new Set<number>();
  // The list grows as it is walked, so that no depth of nesting can overflow the stack.
  const pending = [...values];
  for (const value of pending) {
    const digits = typeof value === 'string' && /^\s*CWE-(\d{1,5})\b/i.exec(value)?.[1];
    if (digits) cwes.add(Number(digits));
    if (typeof value === 'object') for (const inner of Object.values(value ?? {})) pending.push(inner);
  }
  return [...cwes];
}

function titleOf(summary: string, details: string): string | undefined {
  const title = [...(oneLine(summary) || (oneLine(details).split(/(?<=\.) /, 1)[0] ?? ''))];
  const isLong = title.length > MOST_TITLE_CHARACTERS;
  return `${title.slice(0, MOST_TITLE_CHARACTERS).join('')}${isLong ? '...' : ''}` || undefined;
}

export function parseAdvisory(data: unknown, file: string): Advisory {
  const osv = parseAs(osvSchema, data, file, 'one advisory in the OSV format');
  const details = (osv.details ?? '').replace(/\r\n?/g, '\n').trim();
  const paragraphs = [
    `# ${oneLine([osv.id, osv.summary].filter(Boolean).join(': '))}`,
    osv.aliases.length > 0 && `Also known as ${oneLine(osv.aliases.join(', '))}.`,
    details,
  ];
  return {
    id: osv.id,
    title: titleOf(osv.summary ?? '', details),
    // Its references are left out: they lead to the fix, and the report is for whoever is to write one.
    report: `${paragraphs.filter(Boolean).join('\n\n')}\n`,
    cwes: cwesIn([osv, ...osv.affected].map((part) => part.database_specific)),
    fixCommits: osv.affected
      .flatMap(({ ranges }) => ranges)
      .filter(({ type }) => type?.toUpperCase() === 'GIT')
      .flatMap(({ events }) => events.flatMap(({ fixed }) => fixed?.match(/^[\da-f]{7,64}$/i) ?? [])),
    isWithdrawn: Boolean(osv.withdrawn),
  };
}

export const readAdvisory = async (file: string): Promise<Advisory> =>
  parseAdvisory(await readJsonFile(file), file);
