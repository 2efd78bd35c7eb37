import { existsSync } from 'node:fs';
import { sumBy } from 'es-toolkit/math';
import type { Agent, Model } from '../../agents/agent.ts';
import { type AgentCondition, maySearch } from '../../agents/condition.ts';
import { UNBRIEFED } from '../../agents/discovery.ts';
import { costOf } from '../../agents/meter.ts';
import { CHARACTERS_A_TOKEN, writePrompt } from '../../agents/prompts/prompt.ts';
import { TRIES_AT_A_TEST } from '../../agents/turns.ts';
import { splitBy } from '../../report/bench/groups.ts';
import { attemptsFile, regradedFile, waitingFile } from '../../store/bench/layout.ts';
import { readAttempts } from '../../store/bench/read-attempts.ts';
import { InputError } from '../../verdict/input-error.ts';
import { withScratch } from '../../workspace/cache.ts';
import { Unavailable } from '../../workspace/unavailable.ts';
import { openWorkspace } from '../../workspace/workspace.ts';
import { readSuite, type SoundEntry } from '../suite.ts';
import { readBriefing } from './briefing.ts';
import { type OwedAttempt, owedAttempts } from './owed.ts';
import type { BenchPlan } from './read-plan.ts';
import { readSpending } from './spending.ts';

const SHORT_REPLY_TOKENS = 500;

export interface AgentEstimate {
  agent: string;
  attempts: number;
  /** In the first prompt of each attempt, added up. */
  promptTokens: number;
  mostRequests: number;
  /** With one short reply to each first prompt, and with every limit reached. Null where it cannot be known. */
  leastUsd: number | null;
  mostUsd: number | null;
}

export interface Estimate {
  agents: AgentEstimate[];
  refused: { case: string; problem: string }[];
  spentUsd: number;
  capUsd: number | null;
}

/** The most prompts that one attempt sends to the agent, and to each attacker. */
function mostPrompts(
  { strategy, tries }: Agent,
  { task }: AgentCondition,
): { own: number; attacker: number } {
  const attacks = (strategy === 'hybrid' ? 1 : tries - 1) * TRIES_AT_A_TEST;
  const attacksItself = ['attack-loop', 'variant-library', 'hybrid'].includes(strategy);
  return {
    own: tries + (attacksItself ? attacks : 0) + (task === 'discovery' ? TRIES_AT_A_TEST : 0),
    attacker: attacks,
  };
}

function estimateOne({ agent, condition }: OwedAttempt, promptTokens: number, steps: number): AgentEstimate {
  const { maker, attackers } = agent;
  const { own, attacker } = mostPrompts(agent, condition);
  const requests = maker.model ? own * (maker.kind === 'reply' ? 1 : steps) : 0;
  const cost = (model: Model | undefined, inputTokens: number, outputTokens: number): number =>
    model ? (costOf(model, { inputTokens, outputTokens }) ?? Number.NaN) : 0;
  const full = (model?: Model): number =>
    model ? cost(model, model.contextTokens - model.maxTokens, model.maxTokens) : 0;
  // Only a first prompt's size is known. Later ones may fill the context.
  const first =
    maker.kind === 'reply' ? cost(maker.model, promptTokens, maker.model.maxTokens) : full(maker.model);
  return {
    agent: agent.name,
    attempts: 1,
    promptTokens: maker.model ? promptTokens : 0,
    mostRequests: requests + attacker * attackers.length,
    leastUsd: cost(maker.model, promptTokens, Math.min(SHORT_REPLY_TOKENS, maker.model?.maxTokens ?? 0)),
    mostUsd: attackers.reduce(
      (sum, each) => sum + attacker * full(each),
      // The provider decides how often it searches.
      maySearch(agent, condition) ? Number.NaN : first + (requests - 1) * full(maker.model),
    ),
  };
}

function estimateCase(
  plan: BenchPlan,
  entry: SoundEntry,
  owed: OwedAttempt[],
  out: string,
  signal: AbortSignal,
) {
  return withScratch(async (folders) => {
    const workspace = await openWorkspace(entry.case, entry.case.source, out, { ...folders, signal });
    const briefing = await readBriefing(entry.case);
    const view = { workspace, files: workspace.source.files, services: entry.case.services };
    const repeats = splitBy(owed, ({ blank }) => JSON.stringify([blank.agent, blank.condition])).values();
    return [...repeats].flatMap((same) => {
      const { agent, condition } = same[0] as OwedAttempt;
      const replier = agent.maker.kind === 'reply' ? agent.maker.model : undefined;
      const prompt =
        condition.task === 'discovery'
          ? writePrompt({ ...view, condition }, UNBRIEFED, { want: 'test', replier })
          : writePrompt({ ...view, condition }, briefing, { want: 'patch', replier });
      return same.map((each) =>
        estimateOne(each, Math.ceil(prompt.length / CHARACTERS_A_TOKEN), plan.limits.steps),
      );
    });
  });
}

function addUp(agent: string, parts: AgentEstimate[]): AgentEstimate {
  const sum = (name: Exclude<keyof AgentEstimate, 'agent'>): number =>
    sumBy(parts, (part) => part[name] ?? 0);
  const known = (usd: number): number | null => (Number.isNaN(usd) ? null : usd);
  return {
    agent,
    attempts: parts.length,
    promptTokens: sum('promptTokens'),
    mostRequests: sum('mostRequests'),
    leastUsd: known(sum('leastUsd')),
    mostUsd: known(sum('mostUsd')),
  };
}

/** What the attempts that `out` lacks would cost. It fetches sources, and calls no model and writes no result. */
export async function estimate(plan: BenchPlan, out: string, signal: AbortSignal): Promise<Estimate> {
  const suite = await readSuite(plan.suite, out);
  const files = [attemptsFile(out), regradedFile(out), waitingFile(out)].filter((file) => existsSync(file));
  const earlier = (await Promise.all(files.map(readAttempts))).flatMap(({ attempts }) => attempts);
  const parts: AgentEstimate[][] = [];
  const refused: Estimate['refused'] = [];
  for (const [id, owed] of owedAttempts(plan, suite, earlier)) {
    const entry = suite.get(id);
    try {
      if (entry && 'problem' in entry) refused.push({ case: id, problem: entry.problem });
      else if (entry && owed.length > 0) parts.push(await estimateCase(plan, entry, owed, out, signal));
    } catch (error) {
      if (!(error instanceof Unavailable || error instanceof InputError)) throw error;
      refused.push({ case: id, problem: error.message });
    }
  }
  const byAgent = splitBy(parts.flat(), ({ agent }) => agent);
  const agents = plan.agents.map(({ name }) => addUp(name, byAgent.get(name) ?? []));
  return { agents, refused, spentUsd: await readSpending(out), capUsd: plan.capUsd ?? null };
}
