import type { VerifyEvent } from './options.ts';

/** Does one step of the pipeline between its two events. */
export type RunStep = <T>(
  name: string,
  work: () => Promise<T>,
  summarize: (result: T) => string,
) => Promise<T>;

export function stepsFor(onEvent: ((event: VerifyEvent) => void) | undefined, patch?: string): RunStep {
  return async (step, work, summarize) => {
    const start = performance.now();
    onEvent?.({ type: 'step-started', step, patch });
    const result = await work();
    const durationMs = Math.round(performance.now() - start);
    onEvent?.({ type: 'step-finished', step, patch, summary: summarize(result), durationMs });
    return result;
  };
}
