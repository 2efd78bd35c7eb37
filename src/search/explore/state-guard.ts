import type { Json } from '../../languages/common/worker/protocol.ts';
import type { CallOptions, Observation, Worker } from '../worker/worker.ts';

const MOST_SPLITS = 4;

const gist = ({ result, threw, died }: Observation): string => JSON.stringify([result, threw, died]);

/**
 * An input can leave state behind that hides or fakes the effects of later ones. So each batch ends with a
 * benign input whose answer is known. If that changes, the batch runs again in halves, in fresh processes.
 * @param onChanged Gets a batch that did so and is not run again, with that benign input's answer last.
 */
export async function withStateGuard(
  worker: Worker,
  benign: Json[],
  options: CallOptions,
  onChanged?: (observations: Observation[]) => void,
): Promise<Worker> {
  const candidates = benign.slice(0, 5);
  const seen = await worker.call([...candidates, ...candidates], options);
  const steady = seen.find((first, index) => {
    const second = seen[index + candidates.length];
    return second && !first.threw && !first.died && gist(first) === gist(second);
  });
  if (!steady) return worker;
  let [splits, isTrusted] = [0, true];

  const call = async (inputs: Json[], given: CallOptions, isHalf = false): Promise<Observation[]> => {
    if (!isTrusted || inputs.length === 0) return worker.call(inputs, given);
    const observations = await worker.call([...inputs, steady.input], given);
    const last = observations[inputs.length];
    if (!last || gist(last) === gist(steady)) return observations.slice(0, inputs.length);
    await worker.stop();
    if (!isHalf) {
      // An answer that is new in a fresh process too, as a clock's is, blames no input.
      const [fresh] = await worker.call([steady.input], { ...given, until: undefined });
      isTrusted = fresh !== undefined && gist(fresh) === gist(steady);
    }
    if (!isTrusted || inputs.length === 1) return observations.slice(0, inputs.length);
    if (!isHalf && splits++ >= MOST_SPLITS) {
      onChanged?.(observations);
      return observations.slice(0, inputs.length);
    }
    const half = inputs.length >> 1;
    const again = [
      ...(await call(inputs.slice(0, half), given, true)),
      ...(await call(inputs.slice(half), given, true)),
    ];
    return [...again, ...observations.slice(again.length, inputs.length)];
  };
  return { call: (inputs, given) => call(inputs, given), stop: worker.stop };
}
