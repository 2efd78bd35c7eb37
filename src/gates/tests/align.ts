// A test's id may hold a random number, a temporary path or the time. Only the base can show that it does.
import { failuresOf, unlabeled } from '../../languages/common/reports/test-report.ts';
import type { Result, Results } from './results.ts';
import { newFailures } from './worse.ts';

export type BaseRuns = readonly [Results, ...Results[]];

/** Gives a run's tests the ids that the base's first run has for them. */
export type Align = (results: Results) => Results;

export const onlyIn = (results: Results, other: Results): Result[] =>
  [...results.values()].filter(({ id }) => !other.has(id));

const wordsOf = ({ id }: Result): string[] =>
  (id.match(/\w+/g) ?? []).filter((word) => !/^\d|^[\da-f]{4,}$/i.test(word));

/** Pairs tests whose ids have the same steady words. Among those, order means nothing, so equal results go first. */
function pair(known: Result[], unknown: Result[]): Map<string, string> {
  const [ours, theirs] = [new Set(known.flatMap(wordsOf)), new Set(unknown.flatMap(wordsOf))];
  const shape = (test: Result): string =>
    wordsOf(test)
      .filter((word) => ours.has(word) && theirs.has(word))
      .join(' ');
  const outcome = (test: Result): string => `${test.status} ${test.isGroup} ${failuresOf(test).length}`;
  const keys: ((test: Result) => string)[] = [
    (test) => `${shape(test)} ${outcome(test)} ${test.places}`,
    (test) => `${shape(test)} ${outcome(test)}`,
    shape,
    outcome,
    () => '',
  ];
  const pairs = new Map<string, string>();
  let free = known;
  for (const keyOf of keys) {
    const waiting = new Map<string, Result[]>();
    for (const test of free.toReversed()) {
      const key = keyOf(test);
      if (!waiting.get(key)?.push(test)) waiting.set(key, [test]);
    }
    for (const test of unknown) {
      const match = pairs.has(test.id) ? undefined : waiting.get(keyOf(test))?.pop();
      if (match) pairs.set(test.id, match.id);
    }
    const taken = new Set(pairs.values());
    free = free.filter(({ id }) => !taken.has(id));
  }
  return pairs;
}

/** `isSteady` tells whether a place is in a test file whose lines are the same on both trees. */
export function alignment([first, ...reruns]: BaseRuns, isSteady: (place: string) => boolean): Align {
  // A run that only lacks tests was cut short, and shows nothing of their ids.
  const renamed = reruns.filter((rerun) => onlyIn(rerun, first).length > 0);
  const varying = [...first.values()].filter(({ id }) => renamed.some((rerun) => !rerun.has(id)));
  const labelsVary = ({ id }: Result): boolean =>
    reruns.some((rerun) => {
      const [before, now] = [first.get(id), rerun.get(id)];
      return before && now && newFailures(now, before).length > 0 && newFailures(before, now).length > 0;
    });
  const steadied = (test: Result): Result => ({
    ...test,
    places: test.places?.filter(isSteady),
    failures: test.failures && labelsVary(test) ? unlabeled(test.failures.length) : test.failures,
  });
  return (results) => {
    const gone = varying.filter(({ id }) => !results.has(id));
    const pairs = gone.length > 0 ? pair(gone, onlyIn(results, first)) : undefined;
    return new Map(
      Array.from(results.values(), (test) => {
        const id = pairs?.get(test.id) ?? test.id;
        return [id, steadied({ ...test, id })];
      }),
    );
  };
}
