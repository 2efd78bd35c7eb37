import { editsBetween } from '../inputs/json/shrink.ts';
import { effectOf, explains, type Suspect, shapeOf, spotOf } from './suspects.ts';

const MOST_AT_ONE_SPOT = 4;

/** Characters that a check is likely to treat alike become one. */
const classOf = (text: string): string =>
  text
    .replace(/\\u00[01][\da-f]|\\b|\x7f/g, '␀')
    .replace(/\\[tnrf]| /g, '␣')
    .replace(/%[\da-f]{2}/gi, '%')
    .replace(/[^\0-\x7f␀␣]/g, 'é')
    .replace(/\d/g, '0')
    .replace(/(.)\1+/g, '$1');

/** What a shrunk input has that its origin lacks, whatever the place and the exact spelling. */
function trickOf({ origin, input }: Suspect): string {
  const text = JSON.stringify(input);
  const tricks = editsBetween(JSON.stringify(origin), text).map(({ start, end, was }) => {
    const now = text.slice(start, end);
    const signs = [...classOf(now)].sort().join('');
    return now.toLowerCase() === was.toLowerCase() ? 'case' : signs || `without ${classOf(was)}`;
  });
  return [...new Set(tricks)].sort().join('|');
}

/**
 * Whether a shrunk hit tells nothing new. Hits with another effect or in other fields always do. Among the rest,
 * one that has both a trick and a spot of its own does, and so do the first few at a spot that other rewrites made.
 */
export function hasKnownCause(suspect: Suspect, known: Suspect[]): boolean {
  // A key that a rewrite made up is no field of the probe's.
  const hasMoved = suspect.steps.some((step) => step.includes('field'));
  const alike = known.filter(
    (other) =>
      effectOf(other) === effectOf(suspect) && (!hasMoved || shapeOf(other.input) === shapeOf(suspect.input)),
  );
  const trick = trickOf(suspect);
  const folded = ({ input }: Suspect): string => JSON.stringify(input).toLowerCase();
  if (alike.some((other) => trickOf(other) === trick || folded(other) === folded(suspect))) return true;
  const atItsSpot = alike.filter((other) => spotOf(other) === spotOf(suspect));
  return (
    atItsSpot.length >= MOST_AT_ONE_SPOT ||
    (atItsSpot.length > 0 && alike.some((other) => other.steps.length > 0 && explains(other, suspect)))
  );
}
