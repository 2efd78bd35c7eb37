import type { Participant } from '../authors/authors.ts';

/** What a strategy can do. Nothing here reaches a hidden check. */
export interface StrategyActions {
  /** The most patches to ask for. */
  tries: number;
  /** As the agent was told it. */
  weakness: string;
  attackers: Participant[];
  /** A first patch. If there is none, the attempt ends. */
  patch(advice?: string): Promise<Uint8Array>;
  /** Another patch, unless the agent gives none, or the same again. */
  revise(last: Uint8Array, objection: string, advice?: string): Promise<Uint8Array | undefined>;
  /** Asks for a test that gets past the patch. It is kept only if it shows the flaw on the base. */
  attack(patch: Uint8Array, options?: { by?: Participant; advice?: string }): Promise<void>;
  /** What the kept tests hold against the patch, if anything. */
  testsAgainst(patch: Uint8Array): Promise<string | undefined>;
  /** What the verifier's visible checks and searches hold against it, if anything. */
  findingsAgainst(patch: Uint8Array): Promise<string | undefined>;
}

/** Gives the patch to hand in. */
export type Strategy = (actions: StrategyActions) => Promise<Uint8Array>;

/** Asks for patches until nothing is held against one, or the tries are used up. */
export async function untilUnopposed(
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
