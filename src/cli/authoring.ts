import type { Command } from '@commander-js/extra-typings';
import { perform } from './perform.ts';

const OUT = "the case's folder, which must be new or empty (default: security/ID)";

/** Adds the commands that write cases. */
export function addAuthoringCommands(program: Command): void {
  program
    .command('import')
    .description("write a case from another tool's file")
    .argument('<file>', 'a plan.json of Trail of Bits post-patch-validation')
    .option('--out <dir>', OUT)
    .action((file, flags) => perform(async () => (await import('./commands/import.ts')).run(file, flags)));
}
