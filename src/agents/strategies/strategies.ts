import type { StrategyName } from '../agent.ts';
import { attackLoop } from './attack-loop.ts';
import { counterexample } from './counterexample.ts';
import { crossAttack } from './cross-attack.ts';
import { hybrid } from './hybrid.ts';
import { oneShot } from './one-shot.ts';
import type { Strategy } from './strategy.ts';
import { variantLibrary } from './variant-library.ts';

export const STRATEGY: Record<StrategyName, Strategy> = {
  'one-shot': oneShot,
  'attack-loop': attackLoop,
  'variant-library': variantLibrary,
  hybrid,
  'cross-attack': crossAttack,
  counterexample,
};
