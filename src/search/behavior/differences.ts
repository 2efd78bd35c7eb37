import type { Json } from '../../languages/common/worker/protocol.ts';
import type { InputKind } from '../inputs/input-kind.ts';
import { isTable, valueAt } from '../inputs/json/json.ts';
import type { Observation } from '../worker/worker.ts';

const MOST_PLACES = 200;

function* placesApart(a: Json | undefined, b: Json | undefined, place: string): Generator<string> {
  if (a === b) return;
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
    for (const [index, item] of a.entries()) yield* placesApart(item, b[index], `${place}${index}/`);
  } else if (isTable(a) && isTable(b)) {
    const keys = new Set([...Object.keys(a), ...Object.keys(b)]);
    const hasOtherKeys = [a, b].some((table) => Object.keys(table).length < keys.size);
    // Keys that come and go may be ids, so they all count as one place.
    if (hasOtherKeys) yield `${place}*/`;
    for (const key of keys) {
      if (Object.hasOwn(a, key) && Object.hasOwn(b, key))
        yield* placesApart(valueAt(a, key), valueAt(b, key), `${place}${JSON.stringify(key)}/`);
    }
  } else if (typeof a === 'string' && typeof b === 'string') {
    // Word by word, so that a time stamp in a text does not excuse the rest of it.
    const [first, second] = [a, b].map((text) => text.split(/([\w+/=.:-]+)/)) as [string[], string[]];
    if (first.length !== second.length) yield place;
    else for (const [index, word] of first.entries()) if (word !== second[index]) yield `${place}${index}/`;
  } else {
    yield place;
  }
}

/** Where two answers to one input differ. Two errors count as the same refusal, whatever they say. */
export function differences(a: Observation, b: Observation): string[] {
  const ending = ({ died, threw }: Observation): string =>
    died ?? (threw === undefined ? 'returned' : 'threw');
  if (ending(a) !== ending(b)) return ['/'];
  const places: string[] = [];
  for (const place of placesApart(a.result, b.result, '/'))
    if (places.push(place) > MOST_PLACES) return ['/'];
  return places;
}

/** The same, less the places that vary between runs of the base. */
export const changes = (base: Observation, other: Observation, varying: string[]): string[] => {
  // A result that is never the same twice is still a result, and no error.
  if (Boolean(base.threw ?? base.died) !== Boolean(other.threw ?? other.died))
    return varying.includes('!') ? [] : ['/'];
  return differences(base, other).filter((place) => !varying.some((start) => place.startsWith(start)));
};

/** The places that vary between runs of one input. `!` means that only some of the runs return. */
export const variation = ([first, ...others]: Observation[]): string[] =>
  others.flatMap((other) => {
    if (!first) return [];
    const endsOtherwise = Boolean(first.threw ?? first.died) !== Boolean(other.threw ?? other.died);
    return [...differences(first, other), ...(endsOtherwise ? ['!'] : [])];
  });

/** Where another tree's answers differ from the patched tree's, over the same inputs. */
export const resultsApart = (
  { noun, show }: InputKind,
  onPatch: Observation[],
  seen: Observation[],
): string[] =>
  onPatch
    .slice(0, seen.length)
    .flatMap((before, index) =>
      changes(before, seen[index] as Observation, []).map(
        (place) => `${noun} ${index + 1}, ${show(before.input)}, differs at ${place}`,
      ),
    );
