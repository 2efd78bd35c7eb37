import { partition } from 'es-toolkit/array';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Detector } from '../detectors/detector.ts';
import { detectorsOf } from '../detectors/detectors.ts';
import { type InputSite, sitesOf } from '../inputs/json/sites.ts';
import type { Variant } from '../inputs/json/variants.ts';
import type { CallOptions, Worker } from '../worker/worker.ts';
import { type Search, startOf, watch } from './search.ts';
import { isLong } from './variant-filter.ts';

const MOST_PLACES = 12;
const SHARE = 0.1;

interface Marked extends Variant {
  detector: Detector;
}

/** Benign inputs with the detectors' harmless markers in each of their fields. */
function withMarkers(benign: Json[], detectors: Detector[]): Marked[] {
  const keyOf = ({ isKey, value, path }: InputSite): string => `${isKey} ${typeof value} ${path}`;
  const places = benign.flatMap((origin) => sitesOf(origin).map((site) => ({ origin, site })));
  const firstOfEach = new Map(places.toReversed().map((place) => [keyOf(place.site), place]));
  const distinct = [...firstOfEach.values()]
    .sort((a, b) => Number(a.site.isKey) - Number(b.site.isKey))
    .slice(0, MOST_PLACES);
  const valuesAt = ({ value, isKey }: InputSite, marker: Json): Json[] => {
    if (typeof marker !== 'string') return isKey ? [] : [marker];
    return typeof value === 'string' ? [marker, value + marker] : [];
  };
  const steps = ['a marker'];
  return detectors.flatMap((detector) =>
    (detector.markers ?? []).flatMap((marker) =>
      distinct.flatMap(({ origin, site }) =>
        valuesAt(site, marker).map((value) => ({ input: site.put(value), origin, steps, detector })),
      ),
    ),
  );
}

/** Looks for new flaws of other kinds than the reported one. Returns the detectors whose markers were all tried. */
export async function tryMarkers(search: Search): Promise<Detector[]> {
  const { spec, driver, budget, own } = search.probe;
  const others = detectorsOf(spec).filter((detector) => !own.includes(detector));
  const all = withMarkers(spec.benign, others);
  const chosen = all.slice(0, budget.inputs * SHARE);
  const until = Math.min(startOf(search) + budget.ms, performance.now() + budget.ms * SHARE);
  const run = async (some: Marked[], options: Partial<CallOptions>, on?: Worker): Promise<Marked[]> =>
    some.slice(0, (await watch(search, some, options, on)).length);

  const [long, short] = partition(chosen, isLong);
  // Long ones often hang, which should not cost the search its warm process.
  const spare = driver.open(search.tree);
  const tried = new Set([
    ...(await run(short, { until })),
    ...(await run(long, { until, careful: true }, spare).finally(spare.stop)),
  ]);
  return [...new Set(all.map(({ detector }) => detector))].filter((detector) =>
    all.every((marked) => marked.detector !== detector || tried.has(marked)),
  );
}
