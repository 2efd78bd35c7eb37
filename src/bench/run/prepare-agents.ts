import { dirname, resolve } from 'node:path';
import { modelsOf } from '../../agents/agent.ts';
import { type Participants, participantsOf } from '../../agents/authors/authors.ts';
import { realKeys, secretsIn } from '../../agents/keys.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { SuiteEntry } from '../suite.ts';
import type { AgentPlan, BenchPlan } from './read-plan.ts';

/** A plan's agents, with their programs and keys found on this machine. */
export interface ReadyAgents<Plan = BenchPlan> {
  plan: Plan;
  secrets: string[];
  byAgent: Map<string, Participants>;
}

/** The folders that hold a case's answers. */
export const answersOf = ({ file, case: theCase }: Pick<SuiteEntry, 'file' | 'case'>): string[] => [
  dirname(resolve(file)),
  ...[theCase?.reference, theCase?.firstFix].filter((path): path is string => path?.startsWith('/') ?? false),
];

/** Reads every key at the start, so that a missing one costs nothing. No program may see a `forbidden` folder. */
export async function prepareAgents<Plan extends AgentPlan>(
  plan: Plan,
  forbidden: string[],
): Promise<ReadyAgents<Plan>> {
  const { agents, conditions, services } = plan;
  const searches = conditions.some(({ advisory }) => advisory === 'tavily');
  const variables = agents.flatMap(modelsOf).flatMap(({ keyEnv }) => keyEnv ?? []);
  const secrets = secretsIn([...variables, ...(searches ? [services.tavilyKeyEnv] : [])]);
  for (const { name, maker, env } of agents) {
    const written = JSON.stringify([env, maker.kind === 'command' && maker.command]);
    if (realKeys(secrets).some((key) => written.includes(key)))
      throw new InputError(
        `The \`command\` or \`env\` of ${name} holds a key. Take it out: the gateway adds it.`,
      );
  }
  const byAgent = new Map<string, Participants>();
  for (const agent of agents) byAgent.set(agent.name, await participantsOf(agent, forbidden));
  return { plan, secrets, byAgent };
}
