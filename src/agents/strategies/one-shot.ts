import type { Strategy } from './strategy.ts';

export const oneShot: Strategy = (actions) => actions.patch();
