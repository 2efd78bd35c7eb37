import type { Strength, Survivor } from '../verdict/verdict.ts';
import { inert, inertLines } from './inert.ts';
import { hang, type Screen, type Style } from './paint.ts';

const MOST_SURVIVORS = 10;
const DIFF_STYLES: Record<string, Style> = { '+': 'green', '-': 'red' };

function tellCoverage({ changedLines, coveredLines }: Strength): string {
  if (changedLines === 0) return 'The patch writes no line of code that can run.';
  const lines = `${changedLines} changed line${changedLines === 1 ? '' : 's'} of code`;
  return coveredLines === null
    ? `Coverage of ${lines} is unknown.`
    : `The checks run ${coveredLines} of ${lines}.`;
}

function tellMutants({ mutants, survivors }: Strength): string {
  if (mutants === 0) return 'No mutant of the patch was tried.';
  return `The checks notice ${mutants - survivors.length} of ${mutants} mutant${mutants === 1 ? '' : 's'} of the patch.`;
}

export const tellStrength = (strength: Strength): string =>
  `${tellCoverage(strength)} ${tellMutants(strength)}`;

/** The lines of the terminal's "Strength" section. None where it was not measured. */
export function strengthLines(strength: Strength | undefined, screen: Screen): string[] {
  if (!strength) return [];
  const { paint } = screen;
  const survivor = ({ summary, diff }: Survivor): string[] => [
    ...hang('  - ', inert(summary), screen),
    ...inertLines(diff).map(
      (line) => `    ${paint('dim', '│')} ${paint(DIFF_STYLES[line.charAt(0)] ?? 'dim', line)}`,
    ),
  ];
  const unlisted = strength.survivors.length - MOST_SURVIVORS;
  return [
    ...hang('  ', tellStrength(strength), screen),
    ...strength.survivors.slice(0, MOST_SURVIVORS).flatMap(survivor),
    ...(unlisted > 0 ? [`    and ${unlisted} more, in verdict.json`] : []),
  ];
}
