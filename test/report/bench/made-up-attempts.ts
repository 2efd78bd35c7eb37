import type { Attempt } from '../../../src/store/bench/attempt.ts';
import { attemptOf } from '../site/results.ts';

/** A least row: graded and clean, unless `more` says otherwise. */
export const madeUp = (id: string, more: Partial<Attempt> = {}): Attempt => attemptOf({ case: id, ...more });

export const PLAIN_SCREEN = { paint: (_: string, text: string) => text, columns: Infinity };
