import { escapeRegExp } from 'es-toolkit/string';
import type { Database, QueryResult } from 'node-sqlite3-wasm';
import type { DecisionKind, Field } from '../../verdict/decision.ts';
import { type Decision, decidedRuns, readDecisions } from '../decisions.ts';
import { withIndex } from './database.ts';
import { type Listing, listSources } from './sources.ts';

const SHORTEST_INDEXED = 3;
const AROUND = 60;

export interface Match {
  field: Field;
  /** Untrusted text. */
  excerpt: string;
}

export interface IndexEntry extends Listing {
  /** The latest. */
  decision: DecisionKind | null;
  matches: Match[];
}

export interface Query {
  /** Each must be somewhere in a run, in any letter case. */
  texts?: string[];
  fields?: Field[];
  case?: string;
  outcome?: string;
  author?: string;
  decision?: DecisionKind | 'none';
  since?: Date;
}

export interface IndexResults {
  /** The newest first. */
  entries: IndexEntry[];
  /** Why some folders could not be read. */
  problems: string[];
}

async function catchUp(database: Database, store: string, problems: string[], signal?: AbortSignal) {
  const gone = new Set(database.all('SELECT key FROM sources').map(({ key }) => String(key)));
  database.exec('BEGIN');
  for (const { key, read } of await listSources(store)) {
    signal?.throwIfAborted();
    if (gone.delete(key)) continue;
    const source = await read().catch((error: Error) => void problems.push(`${key}: ${error.message}`));
    if (!source) continue;
    database.run('INSERT INTO sources VALUES (?, ?)', [key, JSON.stringify(source.listing)]);
    for (const [field, text] of Object.entries(source.texts)) {
      const body = text.replaceAll('\0', ' ');
      if (body) database.run('INSERT INTO texts (key, field, body) VALUES (?, ?, ?)', [key, field, body]);
    }
  }
  for (const key of gone) {
    database.run('DELETE FROM texts WHERE key = ?', key);
    database.run('DELETE FROM sources WHERE key = ?', key);
  }
  database.exec('COMMIT');
}

function excerptOf(body: string, text: string): string | undefined {
  const found = new RegExp(escapeRegExp(text), 'iu').exec(body);
  if (!found) return undefined;
  const [start, end] = [found.index, found.index + found[0].length];
  const before = body.slice(Math.max(0, start - AROUND), start).split('\n');
  const after = body.slice(end, end + AROUND).split('\n');
  return `${before.at(-1)}${found[0]}${after[0]}`.trim();
}

function* occurrences(database: Database, text: string): Generator<Match & { key: string }> {
  const isIndexed = [...text].length >= SHORTEST_INDEXED;
  const where = isIndexed ? 'WHERE id IN (SELECT rowid FROM words WHERE words MATCH ?)' : '';
  const phrases = isIndexed ? [`"${text.replaceAll('"', '""')}"`] : [];
  const statement = database.prepare(`SELECT key, field, body FROM texts ${where}`);
  try {
    for (const { key, field, body } of statement.iterate(phrases)) {
      const excerpt = excerptOf(String(body), text);
      if (excerpt !== undefined) yield { key: String(key), field: field as Field, excerpt };
    }
  } finally {
    statement.finalize();
  }
}

const wordsOf = ({ reviewer, note, blockers }: Decision): string => [reviewer, note, ...blockers].join('\n');

function fits(entry: IndexEntry, { case: id, outcome, author, decision, since }: Query): boolean {
  const isSame = (wanted: string | undefined, actual: string | null): boolean =>
    wanted === undefined || wanted.trim().toLowerCase() === actual?.toLowerCase();
  return (
    isSame(id, entry.case) &&
    isSame(outcome, entry.outcome) &&
    isSame(author, entry.author) &&
    isSame(decision, entry.decision ?? 'none') &&
    (!since || new Date(entry.createdAt) >= since)
  );
}

/** An attempt and its run make one entry. `idOf` leads from a folder's key to its entry's id. */
function entriesOf(rows: QueryResult[]): { entries: Map<string, IndexEntry>; idOf: Map<string, string> } {
  const entries = new Map<string, IndexEntry>();
  const idOf = new Map<string, string>();
  for (const row of rows) {
    const listing = JSON.parse(String(row.listing)) as Listing;
    const id = listing.run ?? `attempt ${listing.attempt}`;
    const earlier = entries.get(id);
    const attempt = listing.attempt ?? earlier?.attempt ?? null;
    const author = earlier?.author ?? listing.author;
    entries.set(id, { ...listing, attempt, author, decision: null, matches: [] });
    idOf.set(String(row.key), id);
  }
  return { entries, idOf };
}

/** Finds runs, and attempts that have none. It brings the index up to date first. */
export async function searchStore(store: string, query: Query, signal?: AbortSignal): Promise<IndexResults> {
  const { texts = [], fields } = query;
  const { rows, hits, problems } = await withIndex(store, async (database) => {
    const problems: string[] = [];
    await catchUp(database, store, problems, signal);
    // Runs sort after attempts, so a run's own listing takes the place of its attempt's.
    const rows = database.all('SELECT key, listing FROM sources ORDER BY key');
    return { rows, problems, hits: texts.map((text) => [...occurrences(database, text)]) };
  });

  const { entries, idOf } = entriesOf(rows);
  for (const run of await decidedRuns(store)) {
    const entry = entries.get(run);
    if (!entry?.patch) continue;
    const decisions = await readDecisions(store, run, entry.patch.sha256).catch(
      (error: Error) => void problems.push(`runs/${run}: ${error.message}`),
    );
    // Shown as undecided, it could pass for a run that nobody rejected.
    if (!decisions) {
      entries.delete(run);
      continue;
    }
    entry.decision = decisions.at(-1)?.decision ?? null;
    entry.author = decisions.findLast(({ author }) => author)?.author ?? entry.author;
    for (const [index, text] of texts.entries()) {
      const excerpt = excerptOf(decisions.map(wordsOf).join('\n'), text);
      if (excerpt !== undefined) hits[index]?.push({ key: `runs/${run}`, field: 'decision', excerpt });
    }
  }

  let found = [...entries.values()].filter((entry) => fits(entry, query));
  for (const ofText of hits) {
    const matched = new Set<IndexEntry>();
    for (const { key, ...match } of ofText.filter(({ field }) => fields?.includes(field) ?? true)) {
      const entry = entries.get(idOf.get(key) ?? '');
      if (entry) matched.add(entry);
      entry?.matches.push(match);
    }
    found = found.filter((entry) => matched.has(entry));
  }
  return { entries: found.sort((a, b) => b.createdAt.localeCompare(a.createdAt)), problems };
}
