import { createRequire } from 'node:module';

interface JStat {
  studentt: { inv(probability: number, degrees: number): number; cdf(t: number, degrees: number): number };
}

// The package has no types of its own.
const jStat = createRequire(import.meta.url)('jstat') as JStat;

/** The normal distribution's 97.5th percentile: the half-width of a 95% interval, in standard errors. */
export const Z_95 = 1.959963984540054;

export const tQuantile = (probability: number, degrees: number): number =>
  jStat.studentt.inv(probability, degrees);

/** The chance that Student's t is at most `t`. */
export const tCdf = (t: number, degrees: number): number => jStat.studentt.cdf(t, degrees);
