import { type StrategyActions, untilUnopposed } from './strategy.ts';

/** The agent attacks its own patch, and tries again while one of its tests gets through. */
export const attackLoop = (moves: StrategyActions, advice?: string): Promise<Uint8Array> =>
  untilUnopposed(
    moves,
    async (patch) => {
      const standing = await moves.testsAgainst(patch);
      if (standing) return standing;
      await moves.attack(patch, { advice });
      return moves.testsAgainst(patch);
    },
    advice,
  );
