import type { Observation } from '../../worker/worker.ts';
import { show } from './json.ts';

const DEATHS = { crash: 'crashed', hang: 'did not finish', idle: 'never answered', limit: 'passed a limit' };
const LONGEST_LOGGED = 4000;

/** The rest of a sentence about an input. */
export function tell({ result, threw, died, detail }: Observation): string {
  if (died) return `${DEATHS[died] ?? 'failed'}${detail ? ` (${detail})` : ''}`;
  return threw === undefined ? `returned ${show(result)}` : `threw ${show(threw).slice(1, -1)}`;
}

/** Observations as a section of a log, one a line. */
export const logObservations = (title: string, observations: Observation[]): string =>
  [
    `=== ${title}`,
    ...observations
      .slice(0, 200)
      .map(({ input, ...answer }) => `${show(input)} -> ${JSON.stringify(answer).slice(0, LONGEST_LOGGED)}`),
    '',
  ].join('\n');
