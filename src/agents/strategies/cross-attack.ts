import { type Strategy, untilUnopposed } from './strategy.ts';

/** Other models attack the patch, as an author tends to test only what it has thought of. */
export const crossAttack: Strategy = (actions) =>
  untilUnopposed(actions, async (patch) => {
    const standing = await actions.testsAgainst(patch);
    if (standing) return standing;
    for (const by of actions.attackers) await actions.attack(patch, { by });
    return actions.testsAgainst(patch);
  });
