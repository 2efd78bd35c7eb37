import type { Model } from './agent.ts';

export interface Tokens {
  /** Cached ones included. */
  inputTokens?: number;
  cachedInputTokens?: number;
  /** Reasoning included. */
  outputTokens?: number;
}

/** In US dollars. Unknown where the model has no price, or the service counted nothing. */
export function costOf({ price }: Model, tokens: Tokens): number | undefined {
  const { inputTokens, cachedInputTokens = 0, outputTokens } = tokens;
  if (!price || inputTokens === undefined || outputTokens === undefined) return undefined;
  const input =
    (inputTokens - cachedInputTokens) * price.input + cachedInputTokens * (price.cachedInput ?? price.input);
  return (input + outputTokens * price.output) / 1e6;
}

/** Holds a whole run under its cap. */
export interface Meter {
  /**
   * Sets aside the most that a request can cost. Call the result, once, with what it did cost.
   * If the cap has no room, this stops the run and throws.
   */
  reserve(worstUsd: number): Settle | Promise<Settle>;
}

type Settle = (costUsd: number) => void;

export interface OwnMeter extends Meter {
  reserve(worstUsd: number): Settle;
  spentUsd(): number;
  /** Takes a sum that others have added to. */
  correct(totalUsd: number): void;
}

export class CapReached extends Error {
  override readonly name = 'CapReached';

  constructor(capUsd: number | undefined) {
    super(`The next request could take the spending past the cap of $${capUsd}.`);
  }
}

export function openMeter(options: {
  capUsd?: number;
  spentUsd?: number;
  /** Is told of each change, reservations too, so that a kill forgets no spending. */
  onChange?: (deltaUsd: number) => void;
  stop?: (reason: CapReached) => void;
}): OwnMeter {
  const { capUsd = Infinity, onChange, stop } = options;
  let spent = options.spentUsd ?? 0;
  const change = (delta: number): void => {
    spent += delta;
    if (delta !== 0) onChange?.(delta);
  };
  return {
    spentUsd: () => spent,
    correct: (totalUsd) => change(totalUsd - spent),
    reserve(worstUsd) {
      if (spent + worstUsd > capUsd) {
        const reason = new CapReached(capUsd);
        stop?.(reason);
        throw reason;
      }
      change(worstUsd);
      return (costUsd) => change(costUsd - worstUsd);
    },
  };
}
