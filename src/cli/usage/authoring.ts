import { Command, Option } from '@commander-js/extra-typings';
import { collect, TRUST_SETUP, wholeNumber } from '../options.ts';

const OUT = "the case's folder, which must be new or empty (default: security-cases/ID)";

export const init = new Command('init')
  .description('write a case for this repository: one to fill in, or a whole one from a run or a past fix')
  .option('--out <dir>', OUT)
  .option('--base <rev>', "the vulnerable git revision (default: HEAD, or the fix's parent)")
  .option('--workdir <dir>', 'the package to work in (default: this one, or the one that the fix changes)')
  .option('--cwe <id>', 'the class of flaw, such as CWE-22, which chooses the detector')
  .option('--advisory <file>', 'an advisory in the OSV format, for the id, title, report and CWE')
  .addOption(
    new Option(
      '--from-run <run>',
      'write the probes that this run, or `last`, derived from the tests',
    ).conflicts(['fromFix', 'base', 'workdir']),
  )
  .option('--from-fix <rev>', "make a benchmark case of this commit's tests, and validate it")
  .optionsGroup('With --from-fix, as for verify:')
  .option('--reproducer <test>', 'the test to show (default: the first that fails on the base)')
  .option('--trust-setup', 'run setup again, with its network, if the fix changes dependencies')
  .option('--setup <command>', 'in place of the detected set-up')
  .option('--build <command>', 'in place of the detected build')
  .option('--test <command>', 'in place of the detected test command')
  .option('--test-format <format>', 'how the tests report')
  .option('--test-report <glob>', 'the JUnit files that they write');

export const importCases = new Command('import')
  .description("write cases from another tool's files")
  .argument('<path>', 'SWE-bench instances, PVBench cases, an OSS-Fuzz project, or a Trail of Bits plan.json')
  .option('--out <dir>', `${OUT}; of many cases, each goes to DIR/ID`)
  .option('--id <id>', 'import only this instance or project (may repeat)', collect)
  .option('--repository <dir>', "a local clone, in place of the repository's URL (may repeat)", collect)
  .option('--setup <command>', 'in place of the set-up that is worked out')
  .option('--test <command>', 'in place of the test command that is worked out')
  .optionsGroup('For an OSS-Fuzz project:')
  .option('--fuzz-target <name>', 'the program that crashes, as the build names it')
  .option('--crash <file>', 'the input that crashes it')
  .option('--base <rev>', "the vulnerable git revision (default: the fix's parent)")
  .option('--fix <file-or-rev>', 'the real fix: a diff, or a commit of --repository')
  .option('--sanitizer <name>', 'what reports the crash: address (default), leak, undefined or memory');

export const disguise = new Command('disguise')
  .description("write a copy of a case with the project's own names changed, against memorized fixes")
  .argument('<case>', 'a case file, or a folder that holds case.yaml')
  .requiredOption('--out <dir>', "the copy's folder, which must be new or empty")
  .option('--seed <number>', 'the same seed gives the same names (default: 1)', wholeNumber)
  .option('--keep <name>', 'a name to leave as it is (may repeat)', collect)
  .option('--trust-setup', TRUST_SETUP)
  .option('--json', 'print the result as JSON');
