import type { Strategy } from './strategy.ts';

/** The first patch stands, since a retry can make it worse. The agent's test can only add a lead. */
export const hybrid: Strategy = async (moves) => {
  const patch = await moves.patch();
  await moves.attack(patch);
  return patch;
};
