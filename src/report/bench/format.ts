import type { Interval } from '../../stats/intervals.ts';
import type { Rate } from './report.ts';

/** Stands for a figure that cannot be known. */
export const UNKNOWN = '-';

/** Hundredths, to one decimal. Only none shows as 0.0, and only all as 100.0. */
function hundredths(value: number): string {
  const text = (value * 100).toFixed(1);
  if (text === '0.0' && value > 0) return '<0.1';
  return text === '100.0' && value < 1 ? '>99.9' : text;
}

/** `60.7%` */
export const percent = (value: number | null): string => (value === null ? UNKNOWN : `${hundredths(value)}%`);

/** `51.5–69.3%` */
export const interval = (ends: Interval | null): string =>
  ends === null ? UNKNOWN : `${(ends[0] * 100).toFixed(1)}–${(ends[1] * 100).toFixed(1)}%`;

/** `100,000`, in every locale. */
export const whole = (value: number): string => String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',');

/** `68/112` */
export const fraction = ({ count, of }: Pick<Rate, 'count' | 'of'>): string => `${count}/${of}`;

/** `1 case`, `2 cases` */
export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${whole(count)} ${count === 1 ? noun : plural}`;

export const dollars = (value: number): string =>
  `$${value > 0 && value < 0.01 ? value.toPrecision(2) : value.toFixed(2)}`;

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 7_200_000 ? `${(ms / 60_000).toFixed(1)} min` : `${(ms / 3_600_000).toFixed(1)} h`;
}

/** A difference between two rates: `29.5 points` */
export const points = (value: number | null): string =>
  value === null ? UNKNOWN : `${hundredths(value)} points`;

/** Cuts out the middle, since models' names often differ only at the end. */
export function clip(text: string, most = 60): string {
  if (text.length <= most) return text;
  const characters = [...text];
  if (characters.length <= most) return text;
  const tail = Math.floor((most - 1) / 2);
  return `${characters.slice(0, most - 1 - tail).join('')}…${characters.slice(-tail).join('')}`;
}

/** `a, b, c and 7 more`. `total` is for a list that was already cut short. */
export function someOf(names: readonly string[], total = names.length): string {
  const shown = names.slice(0, 5).map((name) => clip(name));
  return shown.join(', ') + (total > shown.length ? ` and ${whole(total - shown.length)} more` : '');
}

/** `agent (condition, held out)` */
export const groupName = (group: { agent: string; condition: string; heldOut: boolean }): string =>
  `${clip(group.agent)} (${clip(group.condition)}${group.heldOut ? ', held out' : ''})`;
