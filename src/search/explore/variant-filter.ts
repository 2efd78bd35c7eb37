import { kindOfRun, sizeOf } from '../inputs/json/scale.ts';
import type { Variant } from '../inputs/json/variants.ts';
import type { Observation } from '../worker/worker.ts';

const LONG_BY = 500;
const SLOW_MS = 100;
const SLOW_HITS_OF_A_KIND = 2;

/** Passes over variants that would cost much time and tell little. Nothing else in a search depends on timing. */
export interface VariantFilter {
  allows(variant: Variant): boolean;
  note(variant: Variant, observation: Observation, isHit: boolean): void;
}

export const isLong = ({ input, origin }: Variant): boolean => sizeOf(input) > sizeOf(origin) + LONG_BY;

export const NO_FILTER: VariantFilter = { allows: () => true, note() {} };

/** For a budget of time: no more long variants, once an input has been slow. */
export function avoidingLong(): VariantFilter {
  let wasSlow = false;
  return {
    allows: (variant) => !wasSlow || !isLong(variant),
    note(_, { died, cpuMs = 0 }) {
      wasSlow ||= died === 'hang' || cpuMs >= SLOW_MS;
    },
  };
}

/** Where time is what is judged: no more runs of a kind that has been a hit. */
export function avoidingKnownRuns(): VariantFilter {
  const hits = new Map<string, number>();
  const kindOf = ({ origin, input }: Variant): string => `${sizeOf(origin)} ${kindOfRun(input)}`;
  return {
    allows: (variant) => hits.size === 0 || (hits.get(kindOf(variant)) ?? 0) < SLOW_HITS_OF_A_KIND,
    note(variant, _, isHit) {
      if (isHit) hits.set(kindOf(variant), (hits.get(kindOf(variant)) ?? 0) + 1);
    },
  };
}
