import { intersection, maxBy, partition } from 'es-toolkit/array';
import { z } from 'zod';
import { advisoryIds } from '../../case/advisory-ids.ts';
import type { Case } from '../../case/case.ts';
import { bodyOf, request, ServiceFailed } from './request.ts';

const MOST_LOOKUPS = 8;
const MOST_PAGES = 5;
/** The gRPC codes in the service's errors. They tell its own answer from that of a wrong address. */
const INVALID_ARGUMENT = 3;
const NOT_FOUND = 5;

const text = z.string().nullish();
const entrySchema = z.object({
  id: z.string(),
  summary: text,
  details: text,
  withdrawn: text,
  aliases: z.array(z.string()).nullish(),
  database_specific: z.unknown().optional(),
});
const pageSchema = z.object({ vulns: z.array(entrySchema).optional(), next_page_token: text });
const errorSchema = z.object({ code: z.number(), message: z.string().default('') });

type OsvEntry = z.output<typeof entrySchema>;

async function byIds(base: string, ids: string[], signal?: AbortSignal): Promise<OsvEntry[]> {
  const entries: OsvEntry[] = [];
  const pending = new Set(ids);
  let lookups = 0;
  for (const id of pending) {
    if (++lookups > MOST_LOOKUPS) break;
    const reply = await request({ base, path: `/v1/vulns/${id}`, signal });
    const error = errorSchema.safeParse(reply.body).data;
    // For an id that it knows only as an alias, the service names the others in its error.
    if (error?.code === NOT_FOUND) for (const alias of advisoryIds(error.message)) pending.add(alias);
    else entries.push(bodyOf(reply, entrySchema));
  }
  return entries;
}

async function byPackage(base: string, url: string, signal?: AbortSignal): Promise<OsvEntry[]> {
  const entries: OsvEntry[] = [];
  // Qualifiers are our own, and may name the fix.
  const query = { package: { purl: url.replace(/[?#].*/s, '') } };
  let token: string | undefined;
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    const reply = await request({ base, path: '/v1/query', body: { ...query, page_token: token }, signal });
    if (errorSchema.safeParse(reply.body).data?.code === INVALID_ARGUMENT) return [];
    const page = bodyOf(reply, pageSchema);
    entries.push(...(page.vulns ?? []));
    if (!page.next_page_token) return entries;
    token = page.next_page_token;
  }
  throw new ServiceFailed(`listed more than ${MOST_PAGES} pages of advisories for the package`);
}

/** Several databases often describe one flaw. */
function groupByFlaw(entries: OsvEntry[]): OsvEntry[][] {
  const namesOf = ({ id, aliases }: OsvEntry): string[] => [id, ...(aliases ?? [])];
  let groups: OsvEntry[][] = [];
  for (const entry of entries.filter(({ withdrawn }) => !withdrawn)) {
    const [same, others] = partition(
      groups,
      (group) => intersection(group.flatMap(namesOf), namesOf(entry)).length > 0,
    );
    groups = [...others, [...same.flat(), entry]];
  }
  return groups;
}

const cwesIn = (value: unknown): number[] =>
  [...(JSON.stringify(value) ?? '').matchAll(/\bCWE-(\d+)/gi)].map((match) => Number(match[1]));

/** An advisory about another flaw would mislead, so a doubt gives none. */
function theOneMeant(flaws: OsvEntry[][], weakness: string | undefined): OsvEntry[][] {
  if (flaws.length === 1) return flaws;
  const wanted = cwesIn(weakness);
  const fitting = flaws.filter((entries) =>
    entries.some((entry) => cwesIn(entry.database_specific).some((cwe) => wanted.includes(cwe))),
  );
  return fitting.length === 1 ? fitting : [];
}

function fullestText(entries: OsvEntry[]): string {
  const texts = entries.map(({ summary, details }) => `${summary ?? ''}\n\n${details ?? ''}`);
  return maxBy(texts, ({ length }) => length) ?? '';
}

/** One text for each flaw. References and version ranges are never read, as they lead to the fix. */
export async function askOsv(
  base: string,
  ids: string[],
  { source, weakness }: Case,
  signal?: AbortSignal,
): Promise<string[]> {
  const named = groupByFlaw(await byIds(base, ids, signal));
  if (named.length > 0 || source.kind !== 'package') return named.map(fullestText);
  return theOneMeant(groupByFlaw(await byPackage(base, source.url, signal)), weakness).map(fullestText);
}
