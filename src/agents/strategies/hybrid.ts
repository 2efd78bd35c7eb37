import type { Strategy } from './strategy.ts';

/** The first patch stands, since a retry can make it worse. The agent's test can only add a lead. */
export const hybrid: Strategy = async (actions) => {
  const patch = await actions.patch();
  await actions.attack(patch);
  return patch;
};
