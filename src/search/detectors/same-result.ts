import { show } from '../inputs/json/json.ts';
import { isRefusal } from '../inputs/json/neighbors.ts';
import type { Observation } from '../worker/worker.ts';
import { type Detector, oneByOne } from './detector.ts';

const answerOf = ({ result, threw }: Observation): string => JSON.stringify([result, threw]);

/** Whether an answer is more than a yes, a no or an empty value, which many inputs get. */
export const isTelling = (seen: Observation): boolean =>
  !isRefusal(seen, []) && !/^(true|-?\d|""|\[\]|\{\})$/.test(JSON.stringify(seen.result));

/**
 * Needs no class of flaw: a hit gets the very result that the base gave for an attack, and for no benign input.
 * A plain spelling of that result may be allowed by design, so no case can name it, and its hits are leads.
 */
export const sameResult: Detector = {
  name: 'same-result',
  needs: [],
  async prepare({ benign, attacks }) {
    const usual = new Set(benign.map(answerOf));
    const attacked = new Map((await attacks()).filter(isTelling).map((seen) => [answerOf(seen), seen]));
    return oneByOne((observation) => {
      const answer = answerOf(observation);
      const attack = usual.has(answer) ? undefined : attacked.get(answer);
      return attack && { proof: `gives ${show(attack.result)}, as the base did for ${show(attack.input)}` };
    });
  },
};
