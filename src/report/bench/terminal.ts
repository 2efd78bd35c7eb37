import { sortBy } from 'es-toolkit/array';
import { sum, sumBy } from 'es-toolkit/math';
import { inert } from '../inert.ts';
import { hang, type Screen } from '../paint.ts';
import { agentTablesOf } from './agent-tables.ts';
import { clip, counted, fraction, interval, percent } from './format.ts';
import { type NonEmpty, splitBy } from './groups.ts';
import type { Group, Report, Slice } from './report.ts';
import { type TextColumn, table } from './table.ts';
import { warningLines } from './warnings.ts';

const SLICES = { language: 'byLanguage', weakness: 'byWeakness', case: 'byCase' } as const;
export type SliceKind = keyof typeof SLICES;

/** A longer table of slices is shown only on request. */
const MOST_SLICE_ROWS = 24;

const heading = (title: string, note: string, screen: Screen): string[] => [
  '',
  screen.paint('bold', title),
  ...(note ? hang('  ', note, screen).map((line) => screen.paint('dim', line)) : []),
];

/** Cuts names to a share of the screen, but never so that two of them read alike. */
function nameColumn<Row>(
  title: string,
  rows: Row[],
  nameOf: (row: Row) => string,
  screen: Screen,
): TextColumn<Row> {
  const most = Math.min(Math.floor(screen.columns / 4), 60);
  const alike = splitBy(new Set(rows.map(nameOf)), (name) => clip(name, most));
  const cell = (row: Row): string => {
    const short = clip(nameOf(row), most);
    return alike.get(short)?.length === 1 ? short : nameOf(row);
  };
  return { title, cell, isText: true };
}

function sliceTable(groups: Group[], kind: SliceKind, screen: Screen): string[] {
  // Agents side by side within a slice, as they are compared there.
  const all = groups.flatMap((group) =>
    group[SLICES[kind]].map((slice) => ({ ...slice, agent: group.agent })),
  );
  const rows = sortBy(all, ['name']);
  if (rows.length === 0) return [`  No attempt names its ${kind}.`];
  const keys = [
    nameColumn(kind, rows, ({ name }) => name, screen),
    ...(groups.length > 1 ? [nameColumn('agent', rows, ({ agent }) => agent, screen)] : []),
  ];
  const columns: TextColumn<Slice>[] = [
    { title: 'clean', cell: ({ clean }) => percent(clean.value) },
    // One case's own rate is estimated from its repeats, and has no other cases to vary over.
    kind === 'case'
      ? { title: 'Wilson', cell: ({ clean }) => interval(clean.wilson) }
      : { title: 'clustered', cell: ({ clean }) => interval(clean.clustered) },
    { title: 'count', cell: ({ clean }) => fraction(clean) },
  ];
  if (rows.some(({ excluded }) => excluded > 0))
    columns.push({ title: 'left out', cell: ({ excluded }) => String(excluded) });
  return table(rows, keys, columns, screen);
}

function slices(groups: Group[], asked: SliceKind[], screen: Screen): string[] {
  const long: SliceKind[] = [];
  const tables = (Object.keys(SLICES) as SliceKind[]).flatMap((kind) => {
    if (!asked.includes(kind)) {
      const sizes = groups.map((group) => group[SLICES[kind]].length);
      if (sizes.every((size) => size < 2)) return [];
      if (sum(sizes) > MOST_SLICE_ROWS) {
        long.push(kind);
        return [];
      }
    }
    return [...heading(`By ${kind}`, '', screen), ...sliceTable(groups, kind, screen)];
  });
  const hint = `For more tables, add ${long.map((kind) => `--by ${kind}`).join(' ')}`;
  return long.length > 0 ? [...tables, '', ...hang('', hint, screen)] : tables;
}

/** Groups that share a condition and a side of the held-out split. Only those are ranked together. */
function ranking(groups: NonEmpty<Group>, asked: SliceKind[], screen: Screen): string[] {
  const { condition, pooled, heldOut } = groups[0];
  const attempts = sumBy(groups, (group) => group.attempts);
  const title = [
    `${pooled ? 'Pooled conditions' : 'Condition'} ${inert(clip(condition))}`,
    heldOut ? ', held-out cases' : '',
    `: ${counted(groups.length, 'agent')}, ${counted(attempts, 'attempt')}`,
  ].join('');
  const agent = nameColumn('agent', groups, (group) => group.agent, screen);
  return [
    ...hang('== ', title, screen).map((line) => screen.paint('bold', line)),
    ...agentTablesOf(groups).flatMap(({ title, note, columns }) => [
      ...heading(title, note, screen),
      ...table(groups, [agent], columns, screen),
    ]),
    ...slices(groups, asked, screen),
  ];
}

/** The report for a terminal. `by` names the slices to show however long they are. */
export function renderReport({ groups, warnings }: Report, screen: Screen, by: SliceKind[] = []): string {
  const rankings = splitBy(groups, ({ condition, heldOut }) => `${heldOut} ${condition}`);
  const parts = [...rankings.values()].map((ranked) => ranking(ranked, by, screen));
  // Last, where a terminal leaves them in sight.
  if (warnings.length > 0) parts.push(warningLines(warnings, screen));
  return `${parts.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}
