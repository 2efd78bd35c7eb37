import { Command, InvalidArgumentError } from '@commander-js/extra-typings';
import type { SliceKind } from '../../report/bench/terminal.ts';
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
} from '../options.ts';

function name(value: string): string {
  if (!/^.{1,200}$/s.test(value.trim())) throw new InvalidArgumentError('It must have 1 to 200 characters.');
  return value.trim();
}

const RESULTS = "a benchmark's folder, or a file of attempts";

function addSlice(value: string, earlier: SliceKind[] = []): SliceKind[] {
  if (value === 'case' || value === 'language' || value === 'weakness') return [...earlier, value];
  throw new InvalidArgumentError('Give case, language or weakness.');
}

export const grade = new Command('grade')
  .description('grade predictions against a suite; run it again to go on, or to regrade with changed checks')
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
  .option('--disclosure <file>', 'YAML that states the prompt, tools, network, history, limits and versions')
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
  );

export const report = new Command('report')
  .description('rates with their intervals, for each agent and condition')
  .argument('<results>', RESULTS)
  .option('--json', 'print the report as JSON')
  .option('--pool', "merge each agent's conditions, with a warning")
  .option('--by <slice>', 'show the table by case, language or weakness, however long; may repeat', addSlice)
  .option('--labels <file>', "measure the grader against reviewers' labels, in CSV or JSON lines")
  .option('--suite <dir>', 'the suite that tells which cases are open; default: the one last graded')
  .option('--site <dir>', 'write the results as static pages')
  .option('--csv <file>', 'write the attempts as CSV');

const EXAMPLES = `
Examples:
  patchassay bench compare out                      the two groups that it holds
  patchassay bench compare out one other            two agents
  patchassay bench compare out one@plain one@hint   one agent under two conditions
  patchassay bench compare old new --agent one      one agent in two folders or files`;

export const compare = new Command('compare')
  .description('whether two agents or conditions differ, paired by case')
  .argument('<results>', RESULTS)
  .argument('[a]', 'AGENT or AGENT@CONDITION; or, with no B, a second folder or file')
  .argument('[b]', 'AGENT or AGENT@CONDITION')
  .option('--agent <name>', 'the agent of both sides; twice, of A and then of B', collect)
  .option('--condition <name>', 'the condition of both sides; twice, of A and then of B', collect)
  .option('--pool', "pool each agent's conditions, with a warning")
  .option('--json', 'print the comparison as JSON')
  .addHelpText('after', EXAMPLES);

export const worker = new Command('worker')
  .description('do the jobs that `bench grade` and `bench run` put in a queue, until stopped')
  .requiredOption('--queue <address>', 'the Redis or Valkey server: redis://HOST:PORT')
  .addOption(jobsOption)
  .option('--lease <time>', "how soon a silent worker's job goes to another (default: 30s)", duration);
