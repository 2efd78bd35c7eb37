import type { Agent, AgentLimits } from '../../agents/agent.ts';
import { type AgentCondition, conditionName } from '../../agents/condition.ts';
import { didYouMean, nearest } from '../../case/nearest.ts';
import { type Attempt, isExcluded, keyOf } from '../../store/bench/attempt.ts';
import { InputError } from '../../verdict/input-error.ts';
import { handIn } from '../submission.ts';
import type { SuiteEntry } from '../suite.ts';
import { provenance } from './describe.ts';
import type { BenchPlan } from './read-plan.ts';

const MOST_ATTEMPTS = 2_000_000;

export interface OwedAttempt {
  blank: Attempt;
  agent: Agent;
  condition: AgentCondition;
}

/** The agent has had its try, unless the row was left out before it handed anything in. */
const isMade = ({ status, patchSha256, ownStatus }: Attempt): boolean =>
  !isExcluded(status) || status === 'leaked' || patchSha256 !== undefined || ownStatus !== undefined;

/** The row of an attempt that is yet to be made. */
export const blankRow = (
  id: string,
  agent: Agent,
  condition: AgentCondition,
  limits: AgentLimits,
): Attempt => ({
  ...handIn({ case: id, agent: agent.name, condition: conditionName(condition), repeat: 0 }, {}),
  ...provenance(agent, condition, limits),
});

function chosenIds({ cases }: BenchPlan, suite: Map<string, SuiteEntry>): string[] {
  const ids = [...suite.keys()];
  const unknown = cases?.find((id) => !suite.has(id));
  if (unknown) throw new InputError(`The suite has no case ${unknown}.${didYouMean(nearest(unknown, ids))}`);
  return ids.filter((id) => cases?.includes(id) ?? true);
}

/** The attempts that the plan asks for and `earlier` lacks, by case. */
export function owedAttempts(
  plan: BenchPlan,
  suite: Map<string, SuiteEntry>,
  earlier: Attempt[],
): Map<string, OwedAttempt[]> {
  const { agents, conditions, repeats, limits } = plan;
  const ids = chosenIds(plan, suite);
  const total = ids.length * agents.length * conditions.length * repeats;
  if (total > MOST_ATTEMPTS)
    throw new InputError(`This makes ${total} attempts, and the limit is 2,000,000.`);

  const made = earlier.filter(isMade);
  const done = new Set(made.map(keyOf));
  const groups = conditions.flatMap((condition) =>
    agents.map((agent) => {
      const blank = blankRow('', agent, condition, limits);
      const isOtherAgent = (row: Attempt): boolean =>
        row.agent === blank.agent && row.condition === blank.condition && row.madeWith !== blank.madeWith;
      // One name must not stand for two agents.
      if (made.some(isOtherAgent))
        throw new InputError(
          `The results have attempts by ${blank.agent} (${blank.condition}) that were made with another model, command, strategy, prompt or limit. Give the agent a new name, or give another --out.`,
        );
      return { agent, condition, blank };
    }),
  );
  const owedAt = (id: string): OwedAttempt[] =>
    Array.from({ length: repeats }, (_, repeat) =>
      groups.map((group) => ({ ...group, blank: { ...group.blank, case: id, repeat } })),
    )
      .flat()
      .filter(({ blank }) => !done.has(keyOf(blank)));
  return new Map(ids.map((id) => [id, owedAt(id)]));
}
