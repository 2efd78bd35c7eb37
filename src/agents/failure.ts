import type { AGAINST_THE_AGENT } from '../store/bench/attempt.ts';

/** Why a request, or a turn of work, gave nothing that can be used. */
export interface AttemptFailure {
  status: (typeof AGAINST_THE_AGENT)[number] | 'infrastructure';
  /** One or two sentences. It gets published, so it holds no key and no address. */
  reason: string;
}

export const isFailure = (value: unknown): value is AttemptFailure =>
  typeof value === 'object' && value !== null && 'status' in value && 'reason' in value;
