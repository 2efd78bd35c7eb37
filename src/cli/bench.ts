import { type Command, InvalidArgumentError } from '@commander-js/extra-typings';
import { addRunCommand } from './agents.ts';
import { addCompareCommand } from './bench-compare.ts';
import { addReportCommands } from './bench-reports.ts';
import {
  budgetOption,
  collect,
  duration,
  inputsOption,
  jobsOption,
  QUEUE,
  seedOption,
  TRUST_SETUP,
  wholeNumber,
} from './options.ts';
import { perform } from './perform.ts';

function name(value: string): string {
  if (!/^.{1,200}$/s.test(value.trim())) throw new InvalidArgumentError('It must have 1 to 200 characters.');
  return value.trim();
}

/** Adds the commands that grade many patches and report on them. */
export function addBenchCommands(program: Command): void {
  const bench = program.command('bench').description('grade many patches, and report on them');
  bench
    .command('grade')
    .description(
      'grade predictions against a suite; run it again to go on, or to regrade with changed checks',
    )
    .argument('<suite>', 'a folder of cases')
    .requiredOption('--out <dir>', 'where the attempts, their patches and their runs are kept')
    .option(
      '--predictions <path>',
      'a file of SWE-bench, OpenHands or PatchEval, or a folder of diffs; may repeat',
      collect,
    )
    .option('--first-fixes', "also grade each case's firstFix, as the agent first-fixes")
    .option('--json', 'print the summary as JSON')
    .optionsGroup('About the predictions:')
    .option('--agent <name>', "who made them (default: the name in them, or the file's)", name)
    .option('--condition <name>', 'what the agent was told and allowed (default: default)', name)
    .option('--repeat <number>', 'which try they are, counted from 0', wholeNumber)
    .option(
      '--disclosure <file>',
      'YAML that states the prompt, tools, network, history, limits and versions',
    )
    .option('--count-missing', 'count a case with no prediction against the agent')
    .optionsGroup('About the grading:')
    .option('--retries <number>', 'further tries after an infrastructure error (default: 2)', wholeNumber)
    .option('--trust-setup', TRUST_SETUP)
    .addOption(budgetOption)
    .addOption(inputsOption)
    .addOption(seedOption)
    .addOption(jobsOption)
    .option('--queue <address>', QUEUE)
    .addHelpText(
      'after',
      '\nExit status: 0 every attempt counts, 2 bad usage or a refused case, 3 some attempts are left out.',
    )
    .action((suite, flags) =>
      perform(async (context) => (await import('./commands/bench-grade.ts')).run(suite, flags, context)),
    );
  addRunCommand(bench);
  addReportCommands(bench);
  addCompareCommand(bench);

  program
    .command('worker')
    .description('do the jobs that `bench grade` and `bench run` put in a queue, until stopped')
    .requiredOption('--queue <address>', 'the Redis or Valkey server: redis://HOST:PORT')
    .addOption(jobsOption)
    .option('--lease <time>', "how soon a silent worker's job goes to another (default: 30s)", duration)
    .action((flags) =>
      perform(async (context) => (await import('./commands/worker.ts')).run(flags, context)),
    );
}
