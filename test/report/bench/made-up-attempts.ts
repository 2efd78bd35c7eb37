import type { Attempt } from '../../../src/store/bench/attempt.ts';

/** A least row: graded and clean, unless `more` says otherwise. */
export const madeUp = (id: string, more: Partial<Attempt> = {}): Attempt => ({
  version: 1,
  case: id,
  agent: 'a',
  condition: 'default',
  repeat: 0,
  status: 'graded',
  outcome: 'clean',
  gates: { build: true, reproducer: true, regression: true, maintainer: true },
  ...more,
});

export const PLAIN_SCREEN = { paint: (_: string, text: string) => text, columns: Infinity };
