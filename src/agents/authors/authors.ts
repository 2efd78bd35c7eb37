import type { Agent, Model } from '../agent.ts';
import type { AgentCondition } from '../condition.ts';
import type { Author } from './author.ts';
import { cannotMeet, programAuthor } from './program.ts';
import { replyAuthor } from './reply.ts';
import { toolsAuthor } from './tools.ts';

/** One of those who write in an attempt. */
export interface Participant {
  name: string;
  author: Author;
  /** Set for a model with no tools. */
  replier?: Model;
}

export interface Participants {
  agent: Agent;
  own: Participant;
  attackers: Participant[];
}

const replying = (model: Model): Participant => ({
  name: model.id,
  author: replyAuthor(model),
  replier: model,
});

/** Finds an agent's programs, and refuses at once if it lacks one. No program may see a `forbidden` folder. */
export async function participantsOf(agent: Agent, forbidden: string[]): Promise<Participants> {
  const { maker, name } = agent;
  const own =
    maker.kind === 'reply'
      ? replying(maker.model)
      : {
          name,
          author: maker.kind === 'tools' ? toolsAuthor(maker.model) : await programAuthor(agent, forbidden),
        };
  return { agent, own, attackers: agent.attackers.map(replying) };
}

/** Why an attempt by this agent would not be what the condition's name says. */
export function mismatch(agent: Agent, condition: AgentCondition): string | undefined {
  if (agent.maker.kind !== 'reply') return cannotMeet(agent, condition);
  const unusable = [
    condition.reproducer === 'opaque' && 'run a reproducer',
    condition.history && 'read history',
    condition.web && 'use the web',
  ].find(Boolean);
  return unusable ? `A model cannot ${unusable} without \`tools: true\`.` : undefined;
}
