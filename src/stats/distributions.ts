import { createRequire } from 'node:module';

interface JStat {
  erfc(x: number): number;
  erfcinv(probability: number): number;
  studentt: { inv(probability: number, degrees: number): number };
}

// The package has no types of its own.
const jStat = createRequire(import.meta.url)('jstat') as JStat;

/** The normal distribution's 97.5th percentile: the half-width of a 95% interval, in standard errors. */
export const Z_95 = 1.959963984540054;

export const tQuantile = (probability: number, degrees: number): number =>
  jStat.studentt.inv(probability, degrees);

/** The chance that a standard normal value lies further from 0 than `z`. */
export const normalTails = (z: number): number => Math.min(1, jStat.erfc(Math.abs(z) / Math.SQRT2));

/** The inverse of `normalTails`. It stops near 8, where the digits run out. */
export const normalDeviate = (tails: number): number => Math.SQRT2 * jStat.erfcinv(Math.max(tails, 1e-15));
