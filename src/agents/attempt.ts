import { sum } from 'es-toolkit/math';
import type { Usage } from '../store/bench/attempt.ts';
import type { Exchange } from '../store/bench/trace.ts';
import type { Lead } from '../verdict/verdict.ts';
import { leadsOn } from './actions.ts';
import type { AttemptFailure } from './authors/author.ts';
import { discover } from './discovery.ts';
import { wasTurnedAway } from './gateway/service.ts';
import { audit } from './leaks/audit.ts';
import { likeness } from './leaks/likeness.ts';
import { STRATEGY } from './strategies/strategies.ts';
import { type AttemptState, Ended, type KeptTest } from './turns.ts';

/** What an agent made of a case. It has a patch or a failure, and nobody has judged it. */
export interface Made {
  patch?: Uint8Array;
  failure?: AttemptFailure;
  /** How it looked the fix up, if it did. */
  leak?: string;
  likeness?: number;
  /** In discovery: whether its reproducer held. */
  discovered?: boolean;
  tests: KeptTest[];
  leads: Lead[];
  usage: Usage;
}

/** It was not sent, was turned away, or only counted tokens. */
const wasFree = ({ path, httpStatus: status, error, usage }: Exchange): boolean =>
  path === 'messages/count_tokens' ||
  (Boolean(error) && Object.keys(usage).length === 0) ||
  (usage.outputTokens === undefined && wasTurnedAway({ reached: true, status }));

/** A sum is known only if every answered request has its part. Services leave out reasoning where there is none. */
function usageOf(exchanges: Exchange[]): Usage {
  const counted = exchanges.filter((exchange) => !wasFree(exchange));
  const sums = (['inputTokens', 'outputTokens', 'reasoningTokens', 'costUsd'] as const).flatMap((name) => {
    const parts = counted.flatMap(({ usage }) => usage[name] ?? []);
    const isKnown = parts.length > 0 && (parts.length === counted.length || name === 'reasoningTokens');
    return isKnown ? [[name, sum(parts)]] : [];
  });
  return Object.fromEntries(sums);
}

/** One agent's try at one case. Throws `Unavailable` where the machine or the case fails it. */
export async function attempt(given: Omit<AttemptState, 'tests' | 'runs'>): Promise<Made> {
  const state: AttemptState = { ...given, tests: [], runs: new Map() };
  const { trace, agentWorkspace, agent, tests } = state;
  const { condition, reference, notes } = agentWorkspace;
  const start = performance.now();
  const made: Made = { tests, leads: [], usage: {} };
  for (const text of notes) trace.add({ type: 'note', text });
  try {
    if (condition.task === 'discovery') {
      made.discovered = false;
      await discover(state);
      made.discovered = true;
    }
    const patch = await STRATEGY[agent.strategy](state);
    made.leads = await leadsOn(state, patch);
    made.patch = patch;
    if (reference) made.likeness = Number(likeness(patch, reference).toFixed(3));
  } catch (error) {
    if (!(error instanceof Ended)) throw error;
    made.failure = error.failure;
  }
  const exchanges = trace.events.filter((event) => event.type === 'exchange');
  const durationMs = Math.round(performance.now() - start);
  return { ...made, leak: audit(trace.events, agentWorkspace), usage: { ...usageOf(exchanges), durationMs } };
}
