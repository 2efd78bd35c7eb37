import { sum } from 'es-toolkit/math';

/** Null where chance alone would give full agreement, as when all say the same of everything. */
const beyondChance = (observed: number, chance: number): number | null =>
  chance < 1 - 1e-12 ? (observed - chance) / (1 - chance) : null;

/** Cohen's kappa of a square table of counts, with one rater's categories down and the other's across. */
export function cohenKappa(table: number[][]): number | null {
  const total = sum(table.flat());
  if (total === 0) return null;
  const column = (index: number): number[] => table.map((row) => row[index] ?? 0);
  const observed = sum(table.map((row, index) => row[index] ?? 0)) / total;
  return beyondChance(observed, sum(table.map((row, index) => sum(row) * sum(column(index)))) / total ** 2);
}

/**
 * Fleiss' kappa, and the chance that two raters of an item agree. An item is its count of votes for each
 * category, two or more in all. Items weigh the same, however many raters each had.
 */
export function fleissKappa(items: number[][]): { agreement: number | null; kappa: number | null } {
  const [first] = items;
  if (!first) return { agreement: null, kappa: null };
  const mean = (measure: (votes: number[], raters: number) => number): number =>
    sum(items.map((votes) => measure(votes, sum(votes)))) / items.length;
  const agreement = mean((votes, raters) => sum(votes.map((n) => n * (n - 1))) / (raters * (raters - 1)));
  const shares = first.map((_, category) => mean((votes, raters) => (votes[category] ?? 0) / raters));
  return { agreement, kappa: beyondChance(agreement, sum(shares.map((share) => share ** 2))) };
}
