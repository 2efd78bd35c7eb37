import { InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { parseDuration } from '../case/duration.ts';

export const TRUST_SETUP = 'run setup again, with its network, where a patch changes dependencies';

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function wholeNumber(value: string): number {
  if (!/^\d{1,15}$/.test(value)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(value);
}

function duration(value: string): number {
  const ms = parseDuration(value);
  if (ms === undefined) throw new InvalidArgumentError('It must be a time with its unit, such as 10s or 2m.');
  return ms;
}

export const budgetOption = new Option(
  '--budget <time>',
  "how long each patch's probes may search (default: 10s)",
).argParser(duration);
export const inputsOption = new Option(
  '--inputs <number>',
  'bound the search by a count of inputs, so that it repeats',
).argParser(wholeNumber);
export const seedOption = new Option(
  '--seed <number>',
  'the same seed gives the same inputs (default: 1)',
).argParser(wholeNumber);
