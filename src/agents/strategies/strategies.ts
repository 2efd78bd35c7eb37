import type { StrategyName } from '../agent.ts';
import type { Participant } from '../authors/authors.ts';
import { section } from '../prompts/quote.ts';
import { variantsOf } from './variants.ts';

/** What a strategy can do. Nothing here reaches a hidden check. */
export interface StrategyActions {
  /** The most patches to ask for. */
  tries: number;
  /** As the agent was told it. */
  weakness: string;
  own: Participant;
  attackers: Participant[];
  /** A first patch. If there is none, the attempt ends. */
  patch(advice?: string): Promise<Uint8Array>;
  /** Another patch, unless the agent gives none, or the same again. */
  revise(last: Uint8Array, objection: string, advice?: string): Promise<Uint8Array | undefined>;
  /** Asks for a test that gets past the patch. It is kept only if it shows the flaw on the base. */
  attack(patch: Uint8Array, by: Participant, advice?: string): Promise<void>;
  /** What the kept tests hold against the patch, if anything. */
  testsAgainst(patch: Uint8Array): Promise<string | undefined>;
  /** What the verifier's visible checks and searches hold against it, if anything. */
  findingsAgainst(patch: Uint8Array): Promise<string | undefined>;
}

/** Asks for patches until nothing is held against one, or the tries are used up. */
async function untilUnopposed(
  actions: StrategyActions,
  object: (patch: Uint8Array) => Promise<string | undefined>,
  advice?: string,
): Promise<Uint8Array> {
  let patch = await actions.patch(advice);
  for (let tries = 1; tries < actions.tries; tries++) {
    const objection = await object(patch);
    const next = objection && (await actions.revise(patch, objection, advice));
    if (!next) break;
    patch = next;
  }
  return patch;
}

/** Asks for patches while a test gets through. Each attacker writes one, unless a kept test does already. */
const underAttack = (
  actions: StrategyActions,
  attackers: Participant[],
  advice?: string,
): Promise<Uint8Array> =>
  untilUnopposed(
    actions,
    async (patch) => {
      const standing = await actions.testsAgainst(patch);
      if (standing) return standing;
      for (const by of attackers) await actions.attack(patch, by, advice);
      return actions.testsAgainst(patch);
    },
    advice,
  );

/** Each gives the patch to hand in. */
export const STRATEGY: Record<StrategyName, (actions: StrategyActions) => Promise<Uint8Array>> = {
  'one-shot': (actions) => actions.patch(),

  // The agent attacks its own patch.
  'attack-loop': (actions) => underAttack(actions, [actions.own]),

  // The attack loop, with a list of the ways in which fixes of this weakness are usually bypassed.
  'variant-library'(actions) {
    const list = variantsOf(actions.weakness).map((variant) => `- ${variant}`);
    return underAttack(actions, [actions.own], section('Variants that fixes often miss', list.join('\n')));
  },

  // The first patch stands, since a retry can make it worse. The agent's test can only add a lead.
  async hybrid(actions) {
    const patch = await actions.patch();
    await actions.attack(patch, actions.own);
    return patch;
  },

  // Other models attack the patch, as an author tends to test only what it has thought of.
  'cross-attack': (actions) => underAttack(actions, actions.attackers),

  // The verifier's own findings go back to the agent, each with its input shrunk.
  counterexample: (actions) => untilUnopposed(actions, actions.findingsAgainst),
};
