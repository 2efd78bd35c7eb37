import { section } from '../prompts/quote.ts';
import { attackLoop } from './attack-loop.ts';
import type { Strategy } from './strategy.ts';
import { variantsOf } from './variants.ts';

/** The attack loop, with a list of the ways in which fixes of this weakness are usually bypassed. */
export const variantLibrary: Strategy = (actions) => {
  const list = variantsOf(actions.weakness).map((variant) => `- ${variant}`);
  return attackLoop(actions, section('Variants that fixes often miss', list.join('\n')));
};
