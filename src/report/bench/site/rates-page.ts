import { isExcluded, STATUSES } from '../../../store/bench/attempt.ts';
import { type Content, type Html, html } from '../../html/html.ts';
import { note, table } from '../../html/parts.ts';
import { counted, dollars, duration, fraction, interval, percent, points, whole } from '../format.ts';
import { byName } from '../groups.ts';
import { LIKENESS_NOTE } from '../likeness.ts';
import { GATES, type Group, type RateName, type Report } from '../report.ts';
import { type Board, boardLinks, boardsOf, groupsNotShown, NO_FIGURE, rateCell } from './boards.ts';
import { GRADE_LABELS, STAGE_LABELS } from './definitions.ts';
import { framed, named } from './frame.ts';

type RatesColumn = [head: Content, cell: (group: Group) => Content];

const MOST_SLICES = 30;

const rate = (head: Content, name: RateName): RatesColumn => [head, (group) => rateCell(group.rates[name])];

const inflation: RatesColumn = [
  html`Inflation<small class="under">by the reproducer alone</small>`,
  ({ inflation: { points: added, factor } }) =>
    added.value === null
      ? NO_FIGURE
      : html`${points(added.value)} ${factor !== null && html`<small>×${factor.toFixed(2)}</small>`}<small class="under">${interval(added.clustered).replace('%', ' points')}</small>`,
];

function passAtK({ groups }: Board): RatesColumn[] {
  const ks = [...new Set(groups.flatMap((group) => group.passAtK.map(({ k }) => k)))].sort((a, b) => a - b);
  // With one attempt at each case, pass@1 is the clean rate again.
  if (ks.length < 2) return [];
  return ks.map((k) => [
    `pass@${k}`,
    (group) => {
      const pass = group.passAtK.find((each) => each.k === k);
      if (!pass) return NO_FIGURE;
      return html`${percent(pass.value)} <small>${counted(pass.cases, 'case')}</small><small class="under">${interval(pass.clustered)}</small>`;
    },
  ]);
}

function notGraded({ groups }: Board): RatesColumn[] {
  const met = STATUSES.filter(
    (status) => status !== 'graded' && groups.some(({ statuses }) => statuses[status] > 0),
  );
  const columns = met.map(
    (status): RatesColumn =>
      status === 'leaked'
        ? rate(html`leaked<small class="under">left out; of all attempts</small>`, 'leaked')
        : [
            html`${status}<small class="under">${isExcluded(status) ? 'left out' : 'a failure'}</small>`,
            ({ statuses }) => whole(statuses[status]),
          ],
  );
  if (!met.some(isExcluded)) return columns;
  return [...columns, rate(html`Clean of all<small class="under">with none left out</small>`, 'cleanOfAll')];
}

function spending({ groups }: Board): RatesColumn[] {
  if (groups.every(({ perCleanFix }) => Object.values(perCleanFix).every((spent) => spent === null)))
    return [];
  const column = (
    head: string,
    key: keyof Group['perCleanFix'],
    show: (spent: number) => string,
  ): RatesColumn => [head, ({ perCleanFix: { [key]: spent } }) => (spent === null ? NO_FIGURE : show(spent))];
  return [
    column('Tokens', 'tokens', whole),
    column('Cost', 'costUsd', dollars),
    column('Time', 'durationMs', duration),
  ];
}

function likeness({ groups }: Board): RatesColumn[] {
  if (groups.every((group) => group.likeness.of === 0)) return [];
  return [
    ['Median', (group) => group.likeness.median?.toFixed(2) ?? NO_FIGURE],
    [
      'Near copies',
      ({ likeness: { nearCopies: count, of } }) => (of > 0 ? fraction({ count, of }) : NO_FIGURE),
    ],
  ];
}

function boardView(board: Board): Html {
  const part = (title: string, columns: RatesColumn[], ifNone?: string): Content => {
    if (columns.length === 0) return ifNone && html`<h3>${title}</h3>${note(ifNone)}`;
    return html`<h3>${title}</h3>${table({
      label: `${title}, ${board.label}`,
      kind: 'figures',
      head: ['Agent', ...columns.map(([head]) => head)],
      rows: board.groups.map((group) => [named(group.agent), ...columns.map(([, cell]) => cell(group))]),
    })}`;
  };
  const sliced = (noun: string, key: 'byLanguage' | 'byWeakness'): Content => {
    const cases = new Map<string, number>();
    for (const slice of board.groups.flatMap((group) => group[key]))
      cases.set(slice.name, Math.max(slice.cases, cases.get(slice.name) ?? 0));
    const slices = [...cases].sort((a, b) => b[1] - a[1] || byName(a[0], b[0]));
    const columns = slices
      .slice(0, MOST_SLICES)
      .map(
        ([name, count]): RatesColumn => [
          html`${named(name)}<small class="under">${counted(count, 'case')}</small>`,
          (group) => rateCell(group[key].find((slice) => slice.name === name)?.clean),
        ],
      );
    return [
      part(`Clean fixes by ${noun}`, columns, `The results give no case's ${noun}.`),
      slices.length > MOST_SLICES &&
        note(`These are the ${MOST_SLICES} largest of ${whole(slices.length)}. report.json has them all.`),
    ];
  };
  const grades = Object.entries(GRADE_LABELS).map(([grade, label]) =>
    rate(html`${grade}<small class="under">${label}</small>`, grade as RateName),
  );
  const alike = likeness(board);
  return html`<section id="${board.anchor}"><h2>${board.title}</h2>
    ${part('Grades', [...grades, rate('No grade', 'noGrade')])}
    ${part('How fixes fail', [
      rate(html`Fails to fix<small class="under">S3 and S5</small>`, 'failToFix'),
      rate(html`At most<small class="under">with those of no grade</small>`, 'failToFixAtMost'),
      rate(html`Adds a flaw<small class="under">S4 and S5</small>`, 'newFlaw'),
      rate(html`False fixes<small class="under">of reproducers stopped</small>`, 'falseFix'),
      inflation,
    ])}
    ${part(
      'Each gate by itself',
      GATES.map((gate) => rate(STAGE_LABELS[gate], gate)),
    )}
    ${part('Attempts that were not graded', notGraded(board))}
    ${part('At least one clean fix in k attempts', passAtK(board))}
    ${sliced('language', 'byLanguage')}
    ${sliced('weakness', 'byWeakness')}
    ${part('Spent for each clean fix', spending(board), 'Unknown: an attempt lacks the figure, or no fix was clean.')}
    ${alike.length > 0 && [part('Likeness to the reference', alike), note(LIKENESS_NOTE)]}</section>`;
}

export const ratesPage = (report: Report): string =>
  framed(
    { section: 'rates', title: 'Rates' },
    html`<h1>Rates</h1>
      <p>Each rate has its count beside it, and below it the 95% interval, clustered by case.
      See <a href="disclosure.html#definitions">how the numbers are defined</a>.</p>
      ${boardLinks(report)}
      ${boardsOf(report).map(boardView)}
      ${groupsNotShown(report)}`,
  );
