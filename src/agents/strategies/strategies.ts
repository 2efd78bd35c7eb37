import { compact } from 'es-toolkit/array';
import { sha256 } from '../../workspace/cache.ts';
import { attack, findingsAgainst, firstPatch, testsAgainst } from '../actions.ts';
import type { StrategyName } from '../agent.ts';
import type { Participant } from '../authors/authors.ts';
import { lastPatch } from '../prompts/objections.ts';
import { section } from '../prompts/quote.ts';
import { type AttemptState, takeTurn } from '../turns.ts';
import { variantsOf } from './variants.ts';

/** Asks for patches until nothing is held against one, the agent gives no new one, or the tries are used up. */
async function untilUnopposed(
  state: AttemptState,
  object: (patch: Uint8Array) => Promise<string | undefined>,
  advice?: string,
): Promise<Uint8Array> {
  let patch = await firstPatch(state, advice);
  for (let tries = 1; tries < state.agent.tries; tries++) {
    const objection = await object(patch);
    if (!objection) break;
    const more = compact([advice, lastPatch(patch, objection)]);
    const { patch: next } = await takeTurn(state, state.own, { want: 'patch', more });
    if (!next || sha256(next) === sha256(patch)) break;
    patch = next;
  }
  return patch;
}

/** Asks for patches while a test gets through. Each attacker writes one, unless a kept test does already. */
function underAttack(state: AttemptState, attackers: Participant[], advice?: string): Promise<Uint8Array> {
  const object = async (patch: Uint8Array): Promise<string | undefined> => {
    const standing = await testsAgainst(state, patch);
    if (standing) return standing;
    for (const by of attackers) await attack(state, patch, by, advice);
    return testsAgainst(state, patch);
  };
  return untilUnopposed(state, object, advice);
}

/** Each gives the patch to hand in. */
export const STRATEGY: Record<StrategyName, (state: AttemptState) => Promise<Uint8Array>> = {
  'one-shot': (state) => firstPatch(state),

  // The agent attacks its own patch.
  'attack-loop': (state) => underAttack(state, [state.own]),

  // The attack loop, with a list of the ways in which fixes of this weakness are usually bypassed.
  'variant-library'(state) {
    const list = variantsOf(state.briefing.weakness).map((variant) => `- ${variant}`);
    return underAttack(state, [state.own], section('Variants that fixes often miss', list.join('\n')));
  },

  // The first patch stands, since a retry can make it worse. The agent's test can only add a lead.
  async hybrid(state) {
    const patch = await firstPatch(state);
    await attack(state, patch, state.own);
    return patch;
  },

  // Other models attack the patch, as an author tends to test only what it has thought of.
  'cross-attack': (state) => underAttack(state, state.attackers),

  // The verifier's own findings go back to the agent, each with its input shrunk.
  counterexample: (state) => untilUnopposed(state, (patch) => findingsAgainst(state, patch)),
};
