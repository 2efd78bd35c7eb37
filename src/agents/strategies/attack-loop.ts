import { type StrategyActions, untilUnopposed } from './strategy.ts';

/** The agent attacks its own patch, and tries again while one of its tests gets through. */
export const attackLoop = (actions: StrategyActions, advice?: string): Promise<Uint8Array> =>
  untilUnopposed(
    actions,
    async (patch) => {
      const standing = await actions.testsAgainst(patch);
      if (standing) return standing;
      await actions.attack(patch, { advice });
      return actions.testsAgainst(patch);
    },
    advice,
  );
