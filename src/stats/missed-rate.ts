export const CONFIDENCE = 0.95;

/**
 * The highest rate of failure that so many independent runs without one leave open, at 95% confidence.
 * A test that fails more often passes them all less than 1 time in 20.
 */
export const missedRate = (runs: number): number => 1 - (1 - CONFIDENCE) ** (1 / runs);
