import { withArticle } from '../../../languages/common/crash.ts';
import type { Pair } from '../../behavior/confirm.ts';
import type { Observation } from '../../worker/worker.ts';
import type { InputKind } from '../input-kind.ts';
import { type Bytes, fromJson, showBytes, toJson } from './bytes.ts';
import { minimize } from './minimize.ts';
import { validNeighbors } from './valid-neighbors.ts';

const LEAD_IN = 16;

function tell({ result, threw, detail }: Observation, skipped: number): string {
  if (threw) return `is refused (${threw})`;
  if (typeof result === 'string')
    return `prints ${skipped > 0 ? `${skipped} bytes, then ` : ''}${showBytes(result.slice(skipped))}`;
  return detail ? `gives ${withArticle(detail)}` : 'never ends';
}

/** What each side did. Long outputs are shown from just before they part. */
export function tellBoth({ before, after }: Pair): [string, string] {
  const [a, b] = [before.result, after.result];
  let shared = 0;
  if (typeof a === 'string' && typeof b === 'string')
    while (shared < a.length && a[shared] === b[shared]) shared++;
  const skipped = shared > 3 * LEAD_IN ? shared - LEAD_IN : 0;
  return [tell(before, skipped), tell(after, skipped)];
}

/** The content of a file. */
export const FILE_INPUTS: InputKind<Bytes> = {
  noun: 'file',
  neighbors: (benign, { bounds = [] }, most) => validNeighbors(benign, bounds, most),
  shrink: (input, _, stillShows) => minimize(input, stillShows),
  show: showBytes,
  store: toJson,
  load: fromJson,
  isRefusal: ({ threw }) => Boolean(threw),
  causeOf: ({ neighborhood, after }) => [neighborhood.name, after.threw?.replace(/\d+/g, '').slice(0, 32)],
  tellChange(change) {
    const [before, after] = tellBoth(change);
    const proof = `input: ${showBytes(change.before.input as Bytes)}\non the base it ${before}\nwith the patch it ${after}`;
    return { proof, log: `=== base, then patched, in fresh processes\n${proof}\n` };
  },
  tellNeighbors(change, [{ input, neighborhood }, ...others]) {
    const [before, after] = tellBoth(change);
    const more = others.length > 0 ? ` ${others.length} more like it.` : '';
    return `${showBytes(input)} (${neighborhood.name}) ${before} on the base, and ${after} with the patch.${more}`;
  },
};
