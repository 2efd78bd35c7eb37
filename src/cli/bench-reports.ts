import type { Command } from '@commander-js/extra-typings';
import { perform } from './perform.ts';

const RESULTS = "a benchmark's folder, or a file of attempts";

/** Adds the commands that read attempts and run nothing. */
export function addReportCommands(bench: Command): void {
  bench
    .command('report')
    .description('rates with their intervals, for each agent and condition')
    .argument('<results>', RESULTS)
    .option('--json', 'print the report as JSON')
    .action((path, flags) =>
      perform(async () => (await import('./commands/bench-report.ts')).run(path, flags)),
    );
}
