import { mapValues } from 'es-toolkit/object';
import type { IndexEntry } from '../store/search/search.ts';
import { DECISIONS, type DecisionKind } from '../verdict/decision.ts';
import { counted, fraction, interval, percent } from './bench/format.ts';
import { byKey, splitBy } from './bench/groups.ts';
import { rateOf } from './bench/rate.ts';
import type { Rate } from './bench/report.ts';
import { type TextColumn, table } from './bench/table.ts';
import { hang, type Screen } from './paint.ts';

interface DecisionTally {
  /** By each run's latest decision. */
  counts: Record<DecisionKind, number>;
  undecided: number;
  /** Among the runs that have a decision. */
  rates: Record<DecisionKind, Rate>;
}

export interface Funnel extends DecisionTally {
  groups: (DecisionTally & { author: string | null })[];
}

const LABELS: Partial<Record<DecisionKind, string>> = {
  accepted: 'accepted unchanged',
  regressed: 'later regressed',
};

function tally(runs: IndexEntry[]): DecisionTally {
  const decided = runs.filter(({ decision }) => decision);
  const rates = byKey(DECISIONS, (kind) => rateOf(decided, ({ decision }) => decision === kind));
  return { counts: mapValues(rates, ({ count }) => count), undecided: runs.length - decided.length, rates };
}

export function funnelOf(entries: IndexEntry[]): Funnel {
  const runs = entries.filter(({ run }) => run);
  const groups = [...splitBy(runs, ({ author }) => author ?? '')]
    .map(([author, own]) => ({ author: author || null, ...tally(own) }))
    .sort((a, b) => b.rates.accepted.of - a.rates.accepted.of);
  return { ...tally(runs), groups };
}

export function renderFunnel(funnel: Funnel, screen: Screen): string {
  const { of } = funnel.rates.accepted;
  const head = `${counted(of, 'run')} with a decision, and ${funnel.undecided} with none.`;
  if (of === 0) return `${head} \`patchassay decide\` records one.`;
  const groups = funnel.groups.filter(({ rates }) => rates.accepted.of > 0);
  const authors = groups.length > 1 ? [{ ...funnel, author: '(all)' }, ...groups] : groups;
  const rows = authors.flatMap(({ author, rates }) =>
    DECISIONS.map((kind, at) => ({ who: at === 0 ? (author ?? '(unknown)') : '', kind, rate: rates[kind] })),
  );
  const keys: TextColumn<(typeof rows)[number]>[] = [
    { title: 'author', cell: ({ who }) => who, isText: true, isBold: true },
    { title: 'latest decision', cell: ({ kind }) => LABELS[kind] ?? kind, isText: true },
  ];
  const figures: typeof keys = [
    { title: 'runs', cell: ({ rate }) => fraction(rate) },
    { title: 'share', cell: ({ rate }) => percent(rate.value) },
    { title: '95%, by case', cell: ({ rate }) => interval(rate.clustered) },
    { title: '95%, Wilson', cell: ({ rate }) => interval(rate.wilson) },
  ];
  const note =
    "Runs at one case tend to go alike. The first interval allows for that, and Wilson's does not.";
  return [head, '', ...table(rows, keys, figures, screen), '', ...hang('', note, screen)].join('\n');
}
