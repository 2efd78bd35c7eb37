import { Command } from '@commander-js/extra-typings';
import { budgetOption, inputsOption, jobsOption, QUEUE, seedOption, TRUST_SETUP } from '../options.ts';

export const run = new Command('run')
  .description('have models and coding agents attempt a suite, and grade them; run it again to go on')
  .argument('<file>', 'YAML that names the suite, the agents and the conditions')
  .requiredOption('--out <dir>', 'where the attempts, their traces and their runs are kept')
  .option('--queue <address>', QUEUE)
  .addOption(jobsOption)
  .option('--dry-run', 'count the attempts and estimate their cost, and call no model')
  .option('--json', 'print the summary as JSON')
  .addHelpText(
    'after',
    '\nExit status: 0 every attempt was made, 2 bad usage or a refused case, 3 some were lost to a fault or to the cap.',
  );

export const fix = new Command('fix')
  .description(
    'have a model or a coding agent patch a case, and verify its patch; your files stay as they are',
  )
  .argument('<case>', 'a case file, or a folder that holds case.yaml')
  .option('--agent <file>', 'YAML with the keys of one agent, its conditions and its limits')
  .option('--out <file>', 'also write the patch to this new file')
  .option('--json', 'print the attempt, the patch and the verdict as JSON')
  .optionsGroup('In place of --agent:')
  .option('--model <id>', "the model's id at its service")
  .option('--base-url <url>', "the service's address, such as http://127.0.0.1:8080/v1")
  .option('--api <name>', 'openai-compatible (the default) or anthropic')
  .option('--key-env <name>', 'the variable that holds the key')
  .option('--tools', 'let the model read, search, edit and run')
  .option('--preset <name>', 'claude-code, codex or opencode')
  .option('--command <command>', 'a program that edits the tree it starts in; it gets $PROMPT_FILE')
  .option(
    '--strategy <name>',
    'one-shot (the default), counterexample, attack-loop, variant-library or hybrid',
  )
  .option('--tries <number>', 'the most patches that a strategy asks for (default: 3)')
  .optionsGroup('About the verdict:')
  .option('--trust-setup', TRUST_SETUP)
  .addOption(budgetOption)
  .addOption(inputsOption)
  .addOption(seedOption)
  .addHelpText(
    'after',
    '\nExit status: 0 clean, 1 findings, 2 bad usage or an invalid case, 3 inconclusive or no patch.',
  );
