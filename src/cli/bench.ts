import type { Command } from '@commander-js/extra-typings';
import { addCompareCommand } from './bench-compare.ts';
import { addReportCommands } from './bench-reports.ts';

/** Adds the commands that grade many patches and report on them. */
export function addBenchCommands(program: Command): void {
  const bench = program.command('bench').description('grade many patches, and report on them');
  addReportCommands(bench);
  addCompareCommand(bench);
}
