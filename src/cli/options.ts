import {
  type Command,
  type CommandUnknownOpts,
  InvalidArgumentError,
  Option,
  type OptionValues,
} from '@commander-js/extra-typings';
import { parseDuration } from '../case/duration.ts';

/** The flags of a command, as its action gets them. */
export type FlagsOf<Usage extends { opts(): unknown }> = ReturnType<Usage['opts']>;

export const TRUST_SETUP = 'run setup again, with its network, where a patch changes dependencies';

export const RUN = "the run's id, a start or the last part of it, or `last`";

export const QUEUE = 'have workers do the work, through this Redis or Valkey server: redis://HOST:PORT';

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function wholeNumber(value: string): number {
  if (!/^\d{1,15}$/.test(value)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(value);
}

export function duration(value: string): number {
  const ms = parseDuration(value);
  if (ms === undefined) throw new InvalidArgumentError('It must be a time with its unit, such as 10s or 2m.');
  return ms;
}

export const budgetOption = new Option(
  '--budget <time>',
  "how long each patch may be searched (default: 10s, plus each fuzz target's seconds)",
).argParser(duration);
export const inputsOption = new Option(
  '--inputs <number>',
  'bound the search by a count of inputs, so that it repeats',
).argParser(wholeNumber);
export const seedOption = new Option(
  '--seed <number>',
  'the same seed gives the same inputs (default: 1)',
).argParser(wholeNumber);

export const jobsOption = new Option(
  '--jobs <number>',
  'how many builds and checks run side by side (default: one for each core, as far as memory goes)',
).argParser(wholeNumber);

/** In any letter case. */
export const oneOf =
  <Word extends string>(words: readonly Word[]) =>
  (value: string): Word => {
    const word = words.find((each) => each === value.trim().toLowerCase());
    if (!word) throw new InvalidArgumentError(`Choose from ${words.join(', ')}.`);
    return word;
  };

/** A list with commas, in a flag that may repeat. */
export const someOf =
  <Word extends string>(words: readonly Word[]) =>
  (value: string, earlier: Word[] = []): Word[] => [...earlier, ...value.split(',').map(oneOf(words))];

export const reportOptions = <Args extends unknown[], Flags extends OptionValues>(
  command: Command<Args, Flags>,
) =>
  command
    .option('--html <file>', 'write the walkthrough: one page with the evidence beside the code')
    .option('--markdown <file>', 'write a summary that fits in a comment')
    .option('--sarif <file>', 'write SARIF 2.1.0, for code scanning')
    .option('--junit <file>', 'write JUnit XML');

/** Commander keeps the last value of a flag, and drops the others in silence. Only a flag that collects a list may repeat. */
export function refuseRepeats(command: CommandUnknownOpts): void {
  const given = new Map<string, Option>();
  for (const option of command.options) {
    const key = option.attributeName();
    command.on(`option:${option.name()}`, () => {
      const earlier = given.get(key);
      given.set(key, option);
      if (earlier && earlier !== option)
        command.error(`error: ${earlier.long} and ${option.long} cancel each other. Give one of them.`);
      const takesValue = option.required || option.optional;
      if (earlier && takesValue && !Array.isArray(command.getOptionValue(key)))
        command.error(`error: ${option.long} takes one value, and is given twice.`);
    });
  }
  for (const inner of command.commands) refuseRepeats(inner);
}
