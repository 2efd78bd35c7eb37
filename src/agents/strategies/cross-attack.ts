import { type Strategy, untilUnopposed } from './strategy.ts';

/** Other models attack the patch, as an author tends to test only what it has thought of. */
export const crossAttack: Strategy = (moves) =>
  untilUnopposed(moves, async (patch) => {
    const standing = await moves.testsAgainst(patch);
    if (standing) return standing;
    for (const by of moves.attackers) await moves.attack(patch, { by });
    return moves.testsAgainst(patch);
  });
