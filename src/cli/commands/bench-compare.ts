import { existsSync } from 'node:fs';
import { withCurrentSuite } from '../../bench/current-suite.ts';
import { compare } from '../../report/bench/compare/compare.ts';
import { renderComparison } from '../../report/bench/compare/render.ts';
import { type BenchResults, openResults } from '../../store/bench/results.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { FlagsOf } from '../options.ts';
import { printResult } from '../output.ts';
import type * as usage from '../usage/bench.ts';

const open = async (path: string): Promise<BenchResults> => withCurrentSuite(await openResults(path));

export async function run(
  path: string,
  a: string | undefined,
  b: string | undefined,
  flags: FlagsOf<typeof usage.compare>,
): Promise<void> {
  const isNamed = a !== undefined && b !== undefined;
  if (isNamed && flags.agent) throw new InputError('Name the agents as A and B, or with --agent, not both.');
  const [agents, conditions] = [isNamed ? [a, b] : (flags.agent ?? []), flags.condition ?? []];
  if (agents.length > 2 || conditions.length > 2)
    throw new InputError('There are two sides. Give --agent and --condition at most twice each.');

  const first = { path, results: await open(path) };
  const otherPath = isNamed ? undefined : a;
  if (otherPath !== undefined && !existsSync(otherPath))
    throw new InputError(
      `${otherPath}: This file does not exist. If it is an agent, name the other one too: bench compare RESULTS A B.`,
    );
  const second = otherPath === undefined ? first : { path: otherPath, results: await open(otherPath) };
  const sides = {
    a: { ...first, agent: agents[0], condition: conditions[0] },
    b: { ...second, agent: agents.at(-1), condition: conditions.at(-1) },
  };
  const comparison = compare(sides, flags);
  printResult(flags.json, comparison, (screen) => renderComparison(comparison, screen));
}
