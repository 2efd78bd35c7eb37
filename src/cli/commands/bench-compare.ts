import { existsSync } from 'node:fs';
import { withCurrentSuite } from '../../bench/current-suite.ts';
import type { SideChoice } from '../../report/bench/compare/choose.ts';
import { compare } from '../../report/bench/compare/compare.ts';
import type { Both } from '../../report/bench/compare/comparison.ts';
import { renderComparison } from '../../report/bench/compare/render.ts';
import { type BenchResults, openResults } from '../../store/bench/results.ts';
import { InputError } from '../../verdict/input-error.ts';
import { EXIT } from '../exit-status.ts';
import { printResult } from '../output.ts';

type Operands = [results: string, a?: string, b?: string];

interface BenchCompareFlags {
  agent?: string[];
  condition?: string[];
  pool?: boolean;
  json?: boolean;
}

const open = async (path: string): Promise<BenchResults> => withCurrentSuite(await openResults(path));

async function choicesOf([path, a, b]: Operands, flags: BenchCompareFlags): Promise<Both<SideChoice>> {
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
  return {
    a: { ...first, agent: agents[0], condition: conditions[0] },
    b: { ...second, agent: agents.at(-1), condition: conditions.at(-1) },
  };
}

export async function run(operands: Operands, flags: BenchCompareFlags): Promise<number> {
  const comparison = compare(await choicesOf(operands, flags), flags);
  printResult(flags.json, comparison, (screen) => renderComparison(comparison, screen));
  return EXIT.clean;
}
