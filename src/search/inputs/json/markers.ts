import type { Json } from '../../../languages/common/worker/protocol.ts';
import { DETECTORS } from '../../detectors/detectors.ts';
import { sitesOf } from './sites.ts';
import type { Variant } from './variants.ts';

const MOST_PLACES = 12;

export interface Bait extends Variant {
  detector: string;
}

/** Benign inputs with the other detectors' harmless baits in each of their fields. */
export function baited(benign: Json[], except: string[]): Bait[] {
  const places = benign.flatMap((origin) => sitesOf(origin).map((site) => ({ origin, site })));
  const distinct = [
    ...new Map(
      places
        .toReversed()
        .map((place) => [`${place.site.isKey} ${typeof place.site.value} ${place.site.path}`, place]),
    ).values(),
  ]
    .sort((a, b) => Number(a.site.isKey) - Number(b.site.isKey))
    .slice(0, MOST_PLACES);
  const baits = Object.entries(DETECTORS).flatMap(([name, { baits = [] }]) =>
    except.includes(name) ? [] : baits.map((bait) => ({ bait, detector: name })),
  );
  return baits.flatMap(({ bait, detector }) =>
    distinct.flatMap(({ origin, site }) => {
      const isText = typeof site.value === 'string';
      const values =
        typeof bait === 'string' ? (isText ? [bait, site.value + bait] : []) : site.isKey ? [] : [bait];
      return values.map((value) => ({ input: site.put(value), origin, steps: ['a bait'], detector }));
    }),
  );
}
