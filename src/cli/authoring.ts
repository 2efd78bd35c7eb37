import type { Command } from '@commander-js/extra-typings';
import { perform } from './perform.ts';

const OUT = "the case's folder, which must be new or empty (default: security-cases/ID)";

/** Adds the commands that write cases. */
export function addAuthoringCommands(program: Command): void {
  program
    .command('init')
    .description('write a case for this repository: one to fill in, or a whole one from a past fix')
    .option('--out <dir>', OUT)
    .option('--base <rev>', "the vulnerable git revision (default: HEAD, or the fix's parent)")
    .option('--workdir <dir>', 'the package to work in (default: this one, or the one that the fix changes)')
    .option('--cwe <id>', 'the class of flaw, such as CWE-22, which chooses the detector')
    .option('--advisory <file>', 'an advisory in the OSV format, for the id, title, report and CWE')
    .option('--from-fix <rev>', "make a benchmark case of this commit's tests, and validate it")
    .optionsGroup('With --from-fix, as for verify:')
    .option('--reproducer <test>', 'the test to show (default: the first that fails on the base)')
    .option('--trust-setup', 'run setup again, with its network, if the fix changes dependencies')
    .option('--setup <command>', 'in place of the detected set-up')
    .option('--build <command>', 'in place of the detected build')
    .option('--test <command>', 'in place of the detected test command')
    .option('--test-format <format>', 'how the tests report')
    .option('--test-report <glob>', 'the JUnit files that they write')
    .action((flags) => perform(async (context) => (await import('./commands/init.ts')).run(flags, context)));

  program
    .command('import')
    .description("write a case from another tool's file")
    .argument('<file>', 'a plan.json of Trail of Bits post-patch-validation')
    .option('--out <dir>', OUT)
    .action((file, flags) => perform(async () => (await import('./commands/import.ts')).run(file, flags)));
}
