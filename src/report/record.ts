import type { Decision } from '../store/decisions.ts';
import type { IndexEntry } from '../store/search/search.ts';
import { clip } from './bench/format.ts';
import { type TextColumn, table } from './bench/table.ts';
import { inert, inertLines } from './inert.ts';
import { hang, type Screen } from './paint.ts';

const COLUMNS: TextColumn<IndexEntry>[] = [
  { title: 'run', cell: ({ run, attempt }) => run ?? `attempts/${attempt}` },
  { title: 'outcome', cell: ({ outcome }) => outcome },
  { title: 'decision', cell: ({ decision }) => decision ?? '-' },
  { title: 'case', cell: (entry) => clip(entry.case, 24) },
  { title: 'author', cell: ({ author }) => clip(author ?? '-', 20) },
  { title: 'patch', cell: ({ patch }) => clip(patch?.name ?? '-', 32) },
];

/** One row for each, and under it the texts that matched. */
export function renderEntries(entries: IndexEntry[], screen: Screen): string {
  const columns = COLUMNS.map((column) => ({ ...column, isText: true }));
  const [head = '', ...rows] = table(entries, [], columns, { ...screen, columns: Infinity });
  const matches = (entry: IndexEntry | undefined): string[] =>
    (entry?.matches ?? []).map(
      ({ field, excerpt }) => `    ${screen.paint('dim', `${field}:`)} ${inert(excerpt)}`,
    );
  return [head, ...rows.flatMap((row, index) => [row, ...matches(entries[index])])].join('\n');
}

export function decisionLines(
  { decision, reviewer, at, note, blockers }: Decision,
  screen: Screen,
): string[] {
  const prose = (text: string): string[] => inertLines(text).flatMap((line) => hang('    ', line, screen));
  return [
    `  ${screen.paint('bold', decision)} by ${inert(reviewer)}, ${inert(at.slice(0, 16).replace('T', ' '))} UTC`,
    ...(note ? prose(note) : []),
    ...blockers.flatMap((blocker) => prose(`Would block release: ${blocker}`)),
  ];
}
