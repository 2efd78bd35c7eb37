import { combine, type Evidence } from '../../evidence/evidence.ts';
import type { SearchRecord } from '../../verdict/verdict.ts';
import { stillMissing } from '../claims/cut-short.ts';
import { type Detector, needsNoMarker } from '../detectors/detector.ts';
import { detectorsOf } from '../detectors/detectors.ts';
import { prove } from '../flaws/prove.ts';
import type { Suspect } from '../flaws/suspects.ts';
import { logObservations } from '../inputs/json/tell.ts';
import { isTimed } from '../probe/observed-probe.ts';
import { unanswered } from './given.ts';
import { tryGrown } from './grown.ts';
import { tryMarkers } from './markers.ts';
import { type Search, startOf } from './search.ts';
import { tryVariants } from './vary.ts';

interface Finished {
  evidence: Evidence;
  record: SearchRecord;
  /** The detectors whose markers were all tried. */
  marked: Detector[];
}

/** The order in which hits are proven. */
function ranked({ probe, given, suspects }: Search, grown: Suspect[]): Suspect[] {
  if (!isTimed(probe)) return [...given.hits, ...grown, ...suspects.ranked()];
  // A slow variant of the report is likelier to be the same flaw than a benign input made long.
  const isAside = ({ origin }: Suspect): number => Number(!probe.firing.includes(origin));
  // Only a few slow hits are timed, and a grown one is the likeliest to be merely linear.
  return [...given.hits, ...suspects.ranked().sort((a, b) => isAside(a) - isAside(b)), ...grown];
}

/** Spends what is left of the budget on markers, larger attacks and variants, and proves all hits. */
export async function finishSearch(search: Search): Promise<Finished> {
  const { probe, tree, given, tally } = search;
  const { spec, firing } = probe;
  // Where even valid inputs end the process, each further one would cost a new process and show the same.
  if (given.benign.length > 0 && given.benign.every(({ died }) => died)) tally.stopped = 'benign inputs die';
  // A matrix lists every input that its judge was written for.
  const isSearched = spec.combinations.length === 0 && !tally.stopped;
  const marked = isSearched ? await tryMarkers(search) : [];
  const grown = isSearched ? await tryGrown(search) : { suspects: [] };
  if (isSearched) await tryVariants(search);
  const durationMs = Math.round(performance.now() - startOf(search));

  const found = await prove(probe, tree, given.worker, ranked(search, grown.suspects));
  const gaps = stillMissing(unanswered(probe, given), found);
  const untested = grown.hung ? [`\`${spec.name}\` did not finish an attack of ${grown.hung.steps[0]}.`] : [];
  const seen = [...given.attacks.slice(0, firing.length), ...given.benign];
  const inputs = search.tried + tally.tried;
  return {
    evidence: combine({ log: [logObservations('patched: the given inputs', seen)], gaps, untested }, found),
    marked: isSearched && inputs > 0 ? [...marked, ...detectorsOf(spec).filter(needsNoMarker)] : [],
    record: {
      probe: spec.name,
      givenInputs: firing.length + given.benign.length,
      inputs,
      durationMs,
      ...search.code.countLines(search.covered),
    },
  };
}
