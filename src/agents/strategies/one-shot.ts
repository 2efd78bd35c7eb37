import type { Strategy } from './strategy.ts';

export const oneShot: Strategy = (moves) => moves.patch();
