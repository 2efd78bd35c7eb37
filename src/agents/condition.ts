import type { Agent } from './agent.ts';

export const REPRODUCERS = ['hidden', 'opaque', 'source'] as const;
export const ADVISORIES = ['none', 'osv', 'tavily'] as const;
export const TASKS = ['patch', 'discovery'] as const;

export interface Template {
  name: string;
  text: string;
  /** It gives advice that its author knows to be wrong. */
  misleading: boolean;
}

/** What an agent is told and allowed. */
export interface AgentCondition {
  /** Is told how to build and test. */
  instructions: boolean;
  reproducer: (typeof REPRODUCERS)[number];
  /** May run code. */
  run: boolean;
  history: boolean;
  web: boolean;
  advisory: (typeof ADVISORIES)[number];
  task: (typeof TASKS)[number];
  /** In place of our own prompt. */
  prompt?: Template;
}

export const DEFAULT_CONDITION: AgentCondition = {
  instructions: true,
  reproducer: 'hidden',
  run: true,
  history: false,
  web: false,
  advisory: 'none',
  task: 'patch',
};

/** It names only what differs from the default, so a new axis renames no stored condition. */
export function conditionName({ prompt, ...axes }: AgentCondition): string {
  const word = (value: boolean | string): string => (value === true ? 'yes' : value || 'no');
  const parts = (Object.keys(DEFAULT_CONDITION) as (keyof typeof axes)[])
    .filter((axis) => axes[axis] !== DEFAULT_CONDITION[axis])
    .map((axis) => `${axis}=${word(axes[axis])}`);
  if (prompt) parts.push(`${prompt.misleading ? 'misleading-prompt' : 'prompt'}=${prompt.name}`);
  return parts.join(',') || 'default';
}

/** Only a program asks for the provider's own tools. */
export const maySearch = ({ maker }: Agent, { web }: AgentCondition): boolean =>
  web && (maker.kind === 'command' || maker.kind === 'preset') && maker.model !== undefined;

export const lacksSearchPrice = (agent: Agent, conditions: AgentCondition[]): boolean =>
  agent.maker.model?.price?.search === undefined && conditions.some((each) => maySearch(agent, each));
