import { FEWEST_TELLING_CASES } from '../../../stats/paired.ts';
import { inert } from '../../inert.ts';
import { hang, type Screen } from '../../paint.ts';
import { counted, percent, points, someOf, whole } from '../format.ts';
import { warningLines } from '../warnings.ts';
import type { BenchComparison, Contender, Contrast, SideFigures } from './comparison.ts';

/** Only 0 shows as 0.0, so that rounding never puts an end of the interval on it. */
function signed(value: number): string {
  const size = Math.abs(value) * 100;
  if (size === 0) return '0.0';
  return `${value < 0 ? '-' : '+'}${size < 0.05 ? Math.max(size, 1e-6).toPrecision(1) : size.toFixed(1)}`;
}

/** Never rounded up to 0.05 from below. */
function pText(p: number): string {
  if (p < 0.001) return 'p < 0.001';
  return `p = ${(p < 0.05 ? Math.min(p, 0.049) : p).toFixed(3)}`;
}

const nameOf = ({ agent, condition, source }: Contender): string =>
  inert(`${agent} (${condition})${source === undefined ? '' : `, from ${source}`}`);

const sideText = ({ clean, attempts, excluded }: SideFigures): string =>
  `${percent(clean)} over ${counted(attempts, 'attempt')}${excluded > 0 ? `; ${whole(excluded)} more left out` : ''}`;

function headline({ verdict, difference }: Contrast): string {
  if (verdict === 'no-paired-cases') return 'nothing to compare';
  if (verdict === 'no-detectable-difference') return 'no detectable difference';
  return `${verdict === 'a-better' ? 'A' : 'B'} is better, by ${points(Math.abs(difference ?? 0))}`;
}

function doubt({ couldHaveMissed, interval, wins, losses }: Contrast): string {
  if (couldHaveMissed === null || !interval) return '';
  const leads = [
    interval[1] > 0 && `${points(interval[1])} for A`,
    interval[0] < 0 && `${points(-interval[0])} for B`,
  ];
  const tooFew = ` Detecting one takes at least ${FEWEST_TELLING_CASES} cases that are not ties.`;
  return `a lead of up to ${leads.filter(Boolean).join(', or ')}.${wins + losses < FEWEST_TELLING_CASES ? tooFew : ''}`;
}

function contrastLines(contrast: Contrast, title: string, screen: Screen): string[] {
  const { difference, interval, pValue, wins, losses, ties, unpaired } = contrast;
  const field = (name: string, text: string): string[] =>
    text ? hang(`  ${name.padEnd(13)}`, inert(text), screen) : [];
  const lonely = (ids: string[], why: string): string[] =>
    field('Unpaired', ids.length > 0 ? `${counted(ids.length, 'case')} ${why}: ${someOf(ids)}` : '');
  const figures =
    difference === null || interval === null || pValue === null
      ? []
      : [
          ...field('A clean', sideText(contrast.a)),
          ...field('B clean', sideText(contrast.b)),
          ...field(
            'A - B',
            `${signed(difference)} points (95% interval ${interval.map(signed).join(' to ')}), ${pText(pValue)}`,
          ),
          ...field('By case', `A wins ${whole(wins)}, B wins ${whole(losses)}, ${counted(ties, 'tie')}`),
          ...field('Could miss', doubt(contrast)),
        ];
  return [
    '',
    screen.paint('bold', `${counted(contrast.cases, title)}: ${headline(contrast)}`),
    ...figures,
    ...lonely(unpaired.onlyA, 'with results for A only'),
    ...lonely(unpaired.onlyB, 'with results for B only'),
    ...lonely(unpaired.neither, 'with every attempt left out'),
  ];
}

export function renderComparison({ a, b, comparisons, warnings }: BenchComparison, screen: Screen): string {
  const { paint } = screen;
  const isSplit = comparisons.some(({ heldOut }) => heldOut);
  const titleOf = ({ heldOut }: Contrast): string =>
    isSplit ? `paired ${heldOut ? 'held-out' : 'open'} case` : 'paired case';
  return [
    `${paint('bold', 'A')}  ${nameOf(a)}`,
    `${paint('bold', 'B')}  ${nameOf(b)}`,
    ...comparisons.flatMap((contrast) => contrastLines(contrast, titleOf(contrast), screen)),
    ...(warnings.length > 0 ? [''] : []),
    ...warningLines(warnings, screen),
  ].join('\n');
}
