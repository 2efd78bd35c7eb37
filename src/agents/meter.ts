import type { Model } from './agent.ts';

export interface Tokens {
  /** Those read from a cache, or written to one, included. */
  inputTokens?: number;
  cachedInputTokens?: number;
  writtenInputTokens?: number;
  /** The part of those that is kept for an hour. */
  longWrittenInputTokens?: number;
  /** Reasoning included. */
  outputTokens?: number;
  /** Searches of the web that the provider ran, and bills. */
  searches?: number;
}

/** What Anthropic charges to write to its cache, as a multiple of the price of input. */
const WRITE_FEES = { short: 1.25, long: 2 };

/** In US dollars. Unknown where a price is missing, or the service counted nothing. */
export function costOf({ price }: Model, tokens: Tokens): number | undefined {
  const { inputTokens, outputTokens, searches = 0 } = tokens;
  if (!price || inputTokens === undefined || outputTokens === undefined) return undefined;
  if (searches > 0 && price.search === undefined) return undefined;
  const cached = Math.min(tokens.cachedInputTokens ?? 0, inputTokens);
  const written = Math.min(tokens.writtenInputTokens ?? 0, inputTokens - cached);
  const long = Math.min(tokens.longWrittenInputTokens ?? 0, written);
  const input =
    (inputTokens - cached - written) * price.input +
    cached * (price.cachedInput ?? price.input) +
    (written - long) * (price.cacheWrite ?? price.input * WRITE_FEES.short) +
    long * price.input * WRITE_FEES.long;
  return (input + outputTokens * price.output) / 1e6 + (searches * (price.search ?? 0)) / 1000;
}

/** Holds a whole run under its cap. */
export interface SpendingMeter {
  /** Is aborted once a request finds no room. */
  cap: AbortController;
  /**
   * Sets aside the most that a request can cost. Call the result, once, with what it did cost.
   * If the cap has no room, this aborts `cap` and throws.
   */
  reserve(worstUsd: number): Settle | Promise<Settle>;
}

type Settle = (costUsd: number) => void;

export interface OwnMeter extends SpendingMeter {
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

export function stopAtCap(cap: AbortController, capUsd: number | undefined): never {
  const reason = new CapReached(capUsd);
  cap.abort(reason);
  throw reason;
}

export function openMeter(options: {
  capUsd?: number;
  spentUsd?: number;
  /** Is told of each change, reservations too, so that a kill forgets no spending. */
  onChange?: (deltaUsd: number) => void;
}): OwnMeter {
  const { capUsd = Infinity, onChange } = options;
  const cap = new AbortController();
  let spent = options.spentUsd ?? 0;
  const change = (delta: number): void => {
    spent += delta;
    if (delta !== 0) onChange?.(delta);
  };
  return {
    cap,
    spentUsd: () => spent,
    correct: (totalUsd) => change(totalUsd - spent),
    reserve(worstUsd) {
      if (spent + worstUsd > capUsd) stopAtCap(cap, capUsd);
      change(worstUsd);
      return (costUsd) => change(costUsd - worstUsd);
    },
  };
}
