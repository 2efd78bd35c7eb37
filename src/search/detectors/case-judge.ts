import type { Json } from '../../languages/common/worker/protocol.ts';
import { LARGEST_GROWTH } from '../inputs/json/grow.ts';
import { type Observation, type Worker, WorkerFailure } from '../worker/worker.ts';
import type { Detector, Judge } from './detector.ts';

const TIMEOUT_MS = 5000;

/** A case's own function, as a detector. `worker` must run on the base, where patched code cannot reach it. */
export function caseJudge(worker: Worker, onError: (on: Observation, error: string) => void): Detector {
  const judge: Judge = async (observations) => {
    const seen = observations.map(({ input, result, threw, died }) => ({
      input,
      result,
      threw: Boolean(threw ?? died),
      error: threw,
    }));
    const answers = await worker.call(seen as Json[], { timeoutMs: TIMEOUT_MS }).catch((error: unknown) => {
      throw error instanceof WorkerFailure
        ? new WorkerFailure(`has a judge that ${error.message}`, error.remains)
        : error;
    });
    return answers.map(({ result, threw, died }, index) => {
      const error = threw ?? died;
      if (error) onError(observations[index] as Observation, error);
      return result ? { proof: 'the judge says that the flaw shows' } : undefined;
    });
  };
  return {
    name: 'judge',
    needs: [],
    growth: LARGEST_GROWTH,
    prepare: () => judge,
    pin: () => ({ kind: 'satisfies-judge' }),
  };
}
