import type { BehaviorChange } from '../../behavior/confirm.ts';
import { changes } from '../../behavior/differences.ts';
import type { InputKind } from '../input-kind.ts';
import { show } from './json.ts';
import { isRefusal, neighborsOf } from './neighbors.ts';
import { shrink } from './shrink.ts';
import { logObservations, tell } from './tell.ts';
import { makeVariants } from './variants.ts';

/** The same error, or the same parts of the result. */
const outcomeOf = ({ before, after, varying }: BehaviorChange): string | string[] =>
  after.threw?.replace(/(["'`]).*\1|(?<=:.*):.*|\d+/gs, '').slice(0, 48) ??
  changes(before, after, varying)
    .map((place) => place.replace(/\d+\//g, ''))
    .slice(0, 3);

/** Any JSON value, as a function or a command takes it. */
export const JSON_INPUTS: InputKind = {
  noun: 'input',
  variants: makeVariants,
  neighbors: (benign, { files = [] }, most) => neighborsOf(benign, files, most),
  shrink,
  show,
  store: (input) => input,
  load: (stored) => stored,
  isRefusal,
  causeOf: (changed) =>
    changed.neighborhood.isDoubtful ? [changed.neighborhood.name] : [changed.path, outcomeOf(changed)],
  tellChange: ({ before, after }) => ({
    onBase: `it ${tell(before)}`,
    proof: `input: ${show(before.input)}\nthe base ${tell(before)}\nthe patched tree ${tell(after)}`,
    log: logObservations('base, then patched, in fresh processes', [before, after]),
  }),
  tellNeighbors({ before, after }, [, ...others]) {
    const ofEach = new Map(others.map(({ neighborhood, input }) => [neighborhood, input]));
    const examples = [...ofEach.values()].slice(0, 2).map(show).join(' and ');
    const more = others.length > 0 ? ` ${others.length} more like it, such as ${examples}.` : '';
    return `${show(before.input)} ${tell(before)} on the base, and ${tell(after)} with the patch.${more}`;
  },
};
