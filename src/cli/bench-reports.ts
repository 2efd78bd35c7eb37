import { type Command, InvalidArgumentError } from '@commander-js/extra-typings';
import type { SliceKind } from '../report/bench/terminal.ts';
import { perform } from './perform.ts';

const RESULTS = "a benchmark's folder, or a file of attempts";

function addSlice(value: string, earlier: SliceKind[] = []): SliceKind[] {
  if (value === 'case' || value === 'language' || value === 'weakness') return [...earlier, value];
  throw new InvalidArgumentError('Give case, language or weakness.');
}

/** Adds the commands that read attempts and run nothing. */
export function addReportCommands(bench: Command): void {
  bench
    .command('report')
    .description('rates with their intervals, for each agent and condition')
    .argument('<results>', RESULTS)
    .option('--json', 'print the report as JSON')
    .option('--pool', "merge each agent's conditions, with a warning")
    .option(
      '--by <slice>',
      'show the table by case, language or weakness, however long; may repeat',
      addSlice,
    )
    .option('--labels <file>', "measure the grader against reviewers' labels, in CSV or JSON lines")
    .option('--suite <dir>', 'the suite that tells which cases are open; default: the one last graded')
    .option('--site <dir>', 'write the results as static pages')
    .option('--csv <file>', 'write the attempts as CSV')
    .action((path, flags) =>
      perform(async () => (await import('./commands/bench-report.ts')).run(path, flags)),
    );
}
