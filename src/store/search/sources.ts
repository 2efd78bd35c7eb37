import { open, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Field } from '../../verdict/decision.ts';
import { unmarked } from '../../verdict/input-text.ts';
import type { Outcome } from '../../verdict/verdict.ts';
import { attemptFolder } from '../bench/attempt-folder.ts';
import { MIB, readJsonFile } from '../json-file.ts';
import { listRuns, readRun } from '../runs.ts';
import { runFolder } from '../store.ts';

const MOST_BYTES = 8 * MIB;

/** A run, or an agent's attempt, which may have a run. */
export interface Listing {
  run: string | null;
  attempt: string | null;
  createdAt: string;
  case: string;
  /** An attempt with no run has its status here. */
  outcome: Outcome | string;
  grade: string | null;
  patch: { name: string; sha256: string } | null;
  author: string | null;
}

type FolderContent = { listing: Listing; texts: Partial<Record<Field, string>> };

/** A folder of the store. Its key changes whenever its content may have. */
export interface IndexedFolder {
  key: string;
  read(): Promise<FolderContent>;
}

async function startOf(file: string): Promise<string> {
  const handle = await open(file).catch(() => undefined);
  if (!handle) return '';
  try {
    const size = Math.min((await handle.stat()).size, MOST_BYTES);
    return unmarked((await handle.read(Buffer.alloc(size), 0, size, 0)).buffer).toString();
  } finally {
    await handle.close();
  }
}

/** The strings in JSON, so that a search need not know how JSON writes a quote or a line's end. */
function stringsIn(json: string): string {
  const strings = new Set<string>();
  try {
    JSON.parse(json, (_, value: unknown) =>
      typeof value === 'string' ? strings.add(value) && undefined : value,
    );
  } catch {
    return json;
  }
  return [...strings].join('\n');
}

const wordsOf = ({ input, ...item }: { summary: string; input?: unknown }): string => {
  const { replay, log, affects, ...words } = item as Record<string, unknown>;
  const json = JSON.stringify(input) ?? '';
  const texts = Object.values(words).filter((value) => typeof value === 'string');
  return [...texts, json, stringsIn(json)].join('\n');
};

async function readRunSource(folder: string): Promise<FolderContent> {
  const { verdict, record, patchFile, readChange } = await readRun(folder);
  const diff = await startOf(patchFile);
  // Git packs a source file that has a NUL, and the run keeps its text.
  const packed = /^GIT binary patch/m.test(diff) ? ((await readChange())?.files ?? []) : [];
  const unpacked = packed.flatMap(({ kind, after }) => (kind === 'kept' ? [] : (after ?? [])));
  const { run, outcome, grade, patch, findings, leads, gaps, intended = [] } = verdict;
  return {
    listing: {
      run,
      attempt: null,
      createdAt: record.createdAt,
      case: verdict.case,
      outcome,
      grade,
      patch: { name: patch.name, sha256: patch.sha256 },
      author: record.author ?? null,
    },
    texts: {
      patch: [patch.name, diff, ...unpacked].join('\n'),
      finding: findings.map(wordsOf).join('\n'),
      lead: [...leads, ...intended].map(wordsOf).join('\n'),
      gap: gaps.map(wordsOf).join('\n'),
    },
  };
}

async function readAttemptSource(folder: string, id: string, changed: Date): Promise<FolderContent> {
  const row = (await readJsonFile(join(folder, 'attempt.json'))) as Record<string, string | undefined>;
  const trace = (await startOf(join(folder, 'trace.jsonl'))).split('\n').map(stringsIn);
  return {
    listing: {
      run: row.run ?? null,
      attempt: id,
      createdAt: changed.toISOString(),
      case: String(row.case),
      outcome: String(row.outcome ?? row.status),
      grade: null,
      patch: null,
      author: row.agent ?? null,
    },
    texts: { prompt: await startOf(join(folder, 'prompt.md')), trace: trace.join('\n') },
  };
}

/** A run never changes. An attempt's row does, when it is graded. */
export async function listSources(store: string): Promise<IndexedFolder[]> {
  const sources = (await listRuns(store))
    .filter((id) => !id.startsWith('.'))
    .map((id): IndexedFolder => ({ key: `runs/${id}`, read: () => readRunSource(runFolder(store, id)) }));
  for (const id of await readdir(join(store, 'attempts')).catch((): string[] => [])) {
    const folder = attemptFolder(store, id);
    const stats = await stat(join(folder, 'attempt.json')).catch(() => undefined);
    if (!stats) continue;
    const key = `attempts/${id} ${stats.mtimeMs}`;
    sources.push({ key, read: () => readAttemptSource(folder, id, stats.mtime) });
  }
  return sources;
}
