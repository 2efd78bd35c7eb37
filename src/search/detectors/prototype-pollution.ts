import type { Observation } from '../worker/worker.ts';
import { type Detector, oneByOne } from './detector.ts';
import { stringsOf } from './values.ts';

type Change = { object: string; key: string };

const effectOf = ({ effects }: Observation) =>
  effects?.['prototype-pollution'] as Change | Change[] | undefined;

export const prototypePollution: Detector = {
  name: 'prototype-pollution',
  weaknesses: { cwes: [1321, 471], rank: 1, attack: '__proto__.marker', benign: 'db.port' },
  needs: ['prototypes'],
  misses: "a change to one object's own prototype",
  markers: [
    '__proto__.marker',
    '__proto__[marker]=1',
    '{"__proto__":{"marker":1}}',
    JSON.parse('{"__proto__":{"marker":1}}'),
  ],
  prepare({ benign }) {
    const usual = new Set(benign.flatMap((each) => effectOf(each) ?? []).map(({ key }) => key));
    return oneByOne((observation) => {
      const effect = effectOf(observation);
      // Python's watcher lists every change, since a class or a module may keep state of its own.
      const isChosen = ({ key }: Change): boolean =>
        !usual.has(key) &&
        stringsOf(observation.input).some((text) => text === key || text.split(/\W/).includes(key));
      const change = Array.isArray(effect) ? effect.find(isChosen) : effect;
      return (
        change && {
          proof: `it changed ${JSON.stringify(change.key)} on ${change.object}`,
          cause: String(change.object),
        }
      );
    });
  },
};
