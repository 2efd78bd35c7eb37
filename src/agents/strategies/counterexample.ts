import { type Strategy, untilUnopposed } from './strategy.ts';

/** The verifier's own findings go back to the agent, each with its input shrunk. */
export const counterexample: Strategy = (actions) => untilUnopposed(actions, actions.findingsAgainst);
