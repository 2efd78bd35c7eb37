import type { Command } from '@commander-js/extra-typings';
import { perform } from './perform.ts';

const add = (name: string, names: string[] = []): string[] => names.concat(name);

const EXAMPLES = `
Examples:
  patchassay bench compare out                      the two groups that it holds
  patchassay bench compare out one other            two agents
  patchassay bench compare out one@plain one@hint   one agent under two conditions
  patchassay bench compare old new --agent one      one agent in two folders or files`;

export function addCompareCommand(bench: Command): void {
  bench
    .command('compare')
    .description('whether two agents or conditions differ, paired by case')
    .argument('<results>', "a benchmark's folder, or a file of attempts")
    .argument('[a]', 'AGENT or AGENT@CONDITION; or, with no B, a second folder or file')
    .argument('[b]', 'AGENT or AGENT@CONDITION')
    .option('--agent <name>', 'the agent of both sides; twice, of A and then of B', add)
    .option('--condition <name>', 'the condition of both sides; twice, of A and then of B', add)
    .option('--pool', "pool each agent's conditions, with a warning")
    .option('--json', 'print the comparison as JSON')
    .addHelpText('after', EXAMPLES)
    .action((path, a, b, flags) =>
      perform(async () => (await import('./commands/bench-compare.ts')).run([path, a, b], flags)),
    );
}
