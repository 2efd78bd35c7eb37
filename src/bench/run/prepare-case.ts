import { join } from 'node:path';
import { modelsOf } from '../../agents/agent.ts';
import { attempt, type Made } from '../../agents/attempt.ts';
import type { Participants } from '../../agents/authors/authors.ts';
import type { AgentCondition } from '../../agents/condition.ts';
import { fileHoldsAny, secretsIn } from '../../agents/keys.ts';
import type { SpendingMeter } from '../../agents/meter.ts';
import type { Trace } from '../../agents/trace.ts';
import { openAgentWorkspace, type Verify } from '../../agents/workspace/agent-workspace.ts';
import type { Case } from '../../case/case.ts';
import type { BenchManifest } from '../../store/bench/manifest.ts';
import { InputError } from '../../verdict/input-error.ts';
import { withScratch } from '../../workspace/cache.ts';
import { openWorkspace, type Workspace } from '../../workspace/workspace.ts';
import { advisoryFor, readBriefing } from './briefing.ts';
import { type Scope, withFeedback } from './feedback.ts';
import type { AgentPlan } from './read-plan.ts';

// A shorter one may be a made-up word, which a source can hold by chance.
const SHORTEST_REAL_KEY = 16;

/** What all the attempts of one command share. */
export interface SharedByAttempts {
  plan: AgentPlan;
  grading: BenchManifest['grading'];
  /** The folder of results, which no agent may see. */
  results: string;
  /** Where advisories are kept, so that every attempt of a benchmark gets the same one. */
  advisories?: string;
  meter: SpendingMeter;
  secrets: string[];
  signal: AbortSignal;
}

/** Has one agent try the case. */
export type RunAgent = (participants: Participants, condition: AgentCondition, trace: Trace) => Promise<Made>;

/** Reads every key at the start, so that a missing one costs nothing. */
export function secretsOf({ agents, conditions, services }: AgentPlan): string[] {
  const searches = conditions.some(({ advisory }) => advisory === 'tavily');
  const variables = agents.flatMap(modelsOf).flatMap(({ keyEnv }) => keyEnv ?? []);
  const secrets = secretsIn([...variables, ...(searches ? [services.tavilyKeyEnv] : [])]);
  const careless = agents.find(({ maker, env }) =>
    holdsKey(JSON.stringify([env, maker.kind === 'command' && maker.command]), secrets),
  );
  if (careless)
    throw new InputError(
      `The \`command\` or \`env\` of ${careless.name} holds a key. Take it out: the gateway adds it.`,
    );
  return secrets;
}

const holdsKey = (content: string, secrets: string[]): boolean =>
  secrets.some((secret) => secret.length >= SHORTEST_REAL_KEY && content.includes(secret));

async function refuseKeyInSource({ source, case: theCase }: Workspace, secrets: string[]): Promise<void> {
  const keys = secrets.filter(({ length }) => length >= SHORTEST_REAL_KEY);
  for (const path of source.files) {
    if (await fileHoldsAny(join(source.folder, path), keys))
      throw new InputError(
        `${path} in the source of ${theCase.id} holds a key, which an agent would see. Move it out.`,
      );
  }
}

function refuseUnmet({ checks, probes, id }: Case, { reproducer }: AgentCondition): void {
  const hasOne = probes.length > 0 || checks.some(({ kind, hidden }) => kind === 'reproducer' && !hidden);
  if (reproducer === 'opaque' && !hasOne)
    throw new InputError(`${id} has no visible reproducer, which this condition needs.`);
}

/** Prepares a case for agents, once for each condition that is asked for. */
export function withPreparedCase<T>(
  context: SharedByAttempts,
  theCase: Case,
  work: (runAgent: RunAgent) => Promise<T>,
): Promise<T> {
  const { plan, grading, meter, secrets, signal } = context;
  const scopes: Scope[] = [];
  if (plan.agents.some(({ strategy }) => strategy === 'counterexample')) scopes.push('visible');
  if (plan.conditions.some(({ reproducer }) => reproducer === 'opaque')) scopes.push('reproducers');

  return withScratch(async (folders) => {
    const workspace = await openWorkspace(theCase, theCase.source, context.results, { ...folders, signal });
    await refuseKeyInSource(workspace, secrets);
    const given = await readBriefing(theCase);
    const prepare = async (condition: AgentCondition, verify: Verify) => {
      refuseUnmet(theCase, condition);
      const agentWorkspace = await openAgentWorkspace(workspace, condition, verify);
      if (condition.task === 'discovery' && !agentWorkspace.reference)
        throw new InputError(`${theCase.id} has no \`reference\`, which discovery needs.`);
      const advisory = await advisoryFor(agentWorkspace, context);
      return { agentWorkspace, briefing: { ...given, advisory } };
    };

    const prepared = new Map<AgentCondition, ReturnType<typeof prepare>>();
    return withFeedback({ theCase, grading, store: workspace.newPath(), signal }, scopes, (verify) =>
      work(async (participants, condition, trace) => {
        const preparing = prepared.get(condition) ?? prepare(condition, verify);
        prepared.set(condition, preparing);
        const { agentWorkspace, briefing } = await preparing;
        const authorContext = { agentWorkspace, trace, meter, limits: plan.limits, secrets, signal };
        return attempt(authorContext, briefing, participants);
      }),
    );
  });
}
