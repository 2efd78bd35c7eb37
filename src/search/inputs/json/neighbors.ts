import type { Json } from '../../../languages/common/worker/protocol.ts';
import { changes } from '../../behavior/differences.ts';
import type { Observation } from '../../worker/worker.ts';
import type { Neighbor } from '../input-kind.ts';
import { isTable } from './json.ts';
import { NEIGHBORHOODS, otherFiles } from './rewrites/neighbors.ts';
import { sitesOf } from './sites.ts';

const MOST_ORIGINS = 50;

/** Inputs that are one small step from a benign one, the likeliest to be valid first. */
export function neighborsOf(benign: Json[], files: string[], most: number): Neighbor[] {
  const origins = benign.slice(0, MOST_ORIGINS).map((origin) => ({ origin, sites: sitesOf(origin) }));
  const seen = new Set(benign.map((input) => JSON.stringify(input)));
  const neighbors: Neighbor[] = [];
  const neighborhoods = [otherFiles(files), ...NEIGHBORHOODS];
  // Values before keys: a renamed key is usually just ignored.
  for (const ofKeys of [false, true]) {
    for (const neighborhood of neighborhoods) {
      for (const { origin, sites } of origins) {
        for (const { path, put, value } of sites.filter(({ isKey }) => isKey === ofKeys)) {
          const values = neighborhood.of(value).filter((changed) => !ofKeys || typeof changed === 'string');
          for (const input of values.map(put)) {
            if (neighbors.length >= most) return neighbors;
            if (seen.size < seen.add(JSON.stringify(input)).size)
              neighbors.push({ input, origin, path: ofKeys ? 'a key' : path, neighborhood });
          }
        }
      }
    }
  }
  return neighbors;
}

/** An error, an empty answer, an HTTP error, or just what the tree answers to an attack. */
export function isRefusal(observation: Observation, refusals: Observation[]): boolean {
  const { threw, died, result } = observation;
  const status = isTable(result) ? (result.status ?? result.statusCode) : undefined;
  if (threw !== undefined || died || (typeof status === 'number' && status >= 400)) return true;
  return (
    (result ?? false) === false || refusals.some((refusal) => changes(refusal, observation, []).length === 0)
  );
}
