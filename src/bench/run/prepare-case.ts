import { join } from 'node:path';
import { attempt } from '../../agents/attempt.ts';
import type { Participants } from '../../agents/authors/authors.ts';
import { type AgentCondition, conditionName } from '../../agents/condition.ts';
import { fileHoldsAny, realKeys } from '../../agents/keys.ts';
import type { SpendingMeter } from '../../agents/meter.ts';
import { openAgentWorkspace, type Verify } from '../../agents/workspace/agent-workspace.ts';
import type { Case } from '../../case/case.ts';
import type { Attempt } from '../../store/bench/attempt.ts';
import type { BenchManifest } from '../../store/bench/manifest.ts';
import { InputError } from '../../verdict/input-error.ts';
import { withScratch } from '../../workspace/cache.ts';
import { openWorkspace, type Workspace } from '../../workspace/workspace.ts';
import { advisoryFor, readBriefing } from './briefing.ts';
import { withFeedback } from './feedback.ts';
import type { ReadyAgents } from './prepare-agents.ts';
import type { AgentPlan } from './read-plan.ts';
import { type Attempted, storeAttempt } from './store-attempt.ts';

/** What all the attempts of one command share. */
export interface SharedByAttempts extends ReadyAgents<AgentPlan> {
  grading: BenchManifest['grading'];
  /** The folder of results, which no agent may see. */
  results: string;
  store: string;
  /** Where advisories are kept, so that every attempt of a benchmark gets the same one. */
  advisories?: string;
  meter: SpendingMeter;
  signal: AbortSignal;
}

async function refuseKeyInSource({ source, case: theCase }: Workspace, secrets: string[]): Promise<void> {
  const keys = realKeys(secrets);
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

/** Prepares a case for agents, once for each condition that is asked for. `make` has an agent fill in a blank row. */
export function withPreparedCase<T>(
  context: SharedByAttempts,
  theCase: Case,
  work: (make: (blank: Attempt) => Promise<Attempted>) => Promise<T>,
): Promise<T> {
  const { plan, byAgent, meter, secrets, signal } = context;
  const conditions = new Map(plan.conditions.map((each) => [conditionName(each), each]));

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
    return withFeedback(context, workspace, (verify) =>
      work((blank) =>
        storeAttempt(context, blank, async (trace) => {
          const condition = conditions.get(blank.condition) as AgentCondition;
          const preparing = prepared.get(condition) ?? prepare(condition, verify);
          prepared.set(condition, preparing);
          const participants = byAgent.get(blank.agent) as Participants;
          return attempt({
            ...(await preparing),
            ...participants,
            trace,
            meter,
            limits: plan.limits,
            secrets,
            signal,
          });
        }),
      ),
    );
  });
}
