import { Argument, Command, InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { parseDuration } from '../../case/duration.ts';
import { DECISIONS, FIELDS } from '../../verdict/decision.ts';
import { collect, oneOf, RUN, reportOptions, someOf, wholeNumber } from '../options.ts';

const DAY_MS = 86_400_000;

function moment(value: string): Date {
  const [, amount, unit] = /^(\d{1,5}) ?(d|days?|w|weeks?)$/i.exec(value.trim()) ?? [];
  const age = unit ? Number(amount) * DAY_MS * (/w/i.test(unit) ? 7 : 1) : parseDuration(value);
  const date = new Date(age === undefined ? value : Date.now() - age);
  if (Number.isNaN(date.getTime()) || (age === undefined && !/^\d{4}-\d\d-\d\d/.test(value)))
    throw new InvalidArgumentError('It must be an age such as 12h or 30d, or a date such as 2026-01-31.');
  return date;
}

const withFilters = (command: Command) =>
  command
    .option('--case <id>', 'only this case')
    .option('--outcome <name>', 'only this outcome')
    .option('--author <name>', 'only this author or agent')
    .option('--decision <name>', 'only this latest decision, or none', oneOf([...DECISIONS, 'none'] as const))
    .option('--since <age-or-date>', 'only runs since then, such as 7d or 2026-01-31', moment);

const limitOption = new Option(
  '--limit <number>',
  'only the newest (default: all with --json, or else 50)',
).argParser(wholeNumber);

export const review = new Command('review')
  .description("write a run's walkthrough: one page with the evidence beside the code")
  .argument('<run>', RUN)
  .option('--out <file>', 'where to write it (default: in the store)')
  .option('--open', 'also open it in your browser');

export const decide = new Command('decide')
  .description('record what a person decided of a run')
  .argument('<run>', RUN)
  .addArgument(new Argument('<decision>', DECISIONS.join(', ')).argParser(oneOf(DECISIONS)))
  .requiredOption('--reviewer <name>', 'who decided')
  .option('--note <text>', 'why; needed to accept a run with a finding')
  .option('--blocker <text>', 'what would block a release; may repeat', collect)
  .option('--author <name>', 'who wrote the patch, if the run lacks that')
  .option('--json', 'print the decision as JSON');

export const intend = new Command('intend')
  .description("mark a run's leads as intended, so that later runs pass over them")
  .argument('<run>', RUN)
  .argument('<leads...>', 'their numbers, as `show` gives them', (value, earlier: number[] = []) => [
    ...earlier,
    wholeNumber(value),
  ])
  .requiredOption('--reviewer <name>', 'who says so')
  .option('--note <text>', 'why');

export const funnel = withFilters(new Command('funnel'))
  .description('count the runs by their latest decision, for each author')
  .option('--json', 'print the counts and rates as JSON');

export const runs = withFilters(new Command('runs'))
  .description('list the stored runs, the newest first')
  .addOption(limitOption)
  .option('--json', 'print one run a line');

export const search = withFilters(new Command('search'))
  .description('find text in patches, findings, prompts, traces and decisions')
  .argument('<text...>', 'literal text, in any letter case; a run must have each')
  .option('--in <list>', `only these parts: ${FIELDS.join(', ')}`, someOf(FIELDS))
  .addOption(limitOption)
  .option('--json', 'print one run a line');

export const show = reportOptions(new Command('show'))
  .description("print a run's verdict and decisions, or write its reports")
  .argument('<run>', RUN)
  .option('--json', 'print the verdict, with its decisions, as JSON');

export const prune = new Command('prune')
  .description('remove old runs from the store, but for those with a decision or an attestation')
  .option('--older-than <age-or-date>', 'such as 30d or 2026-01-31', moment)
  .option('--keep <number>', 'keep this many of the newest', wholeNumber)
  .option('--decided', 'also remove runs with a decision or an attestation')
  .option('--dry-run', 'list what would go, and remove nothing')
  .option('--json', 'print the result as JSON');

export const sign = new Command('sign')
  .description("sign a statement over a run's base, patch, case and verdict (the default)")
  .argument('<run>', RUN)
  .requiredOption('--key <file>', 'an Ed25519 private key, in PEM')
  .option('--out <file>', 'also write it here, beside the copy in the store');

export const verifySigned = new Command('verify')
  .description('check the signature, and the stored run and all else that is given against the statement')
  .argument('<file>', 'the attestation')
  .requiredOption('--key <file>', "the signer's public key")
  .option('--patch <file>', 'must be the attested diff')
  .option('--case <case>', 'must be the attested case')
  .option('--base <rev-or-folder>', 'must be the attested base')
  .option('--head <rev>', 'must be the attested commit')
  .option('--require <list>', 'the run must be: clean, accepted', someOf(['clean', 'accepted'] as const))
  .option('--json', 'print the result as JSON')
  .addHelpText(
    'after',
    '\nExit status: 0 it holds, 1 it does not, 2 bad usage, 3 there was nothing to hold against it.',
  );

export const keygen = new Command('keygen')
  .description('make a key pair: FILE and FILE.pub')
  .argument('<file>', 'for the private key');
