import { test } from 'vitest';

/** For a test that is slow, or needs a tool that the quick tier lacks. It shows as skipped, unless `scripts/test` is given `--all`. */
export const longTest = test.skipIf(!process.env.PATCHASSAY_ALL_TESTS);

/** One test for each name. Those that `quick` leaves out are long ones. */
export function sampleOf(names: string[], quick: string[], title: string, body: (name: string) => unknown) {
  for (const name of new Set([...quick, ...names]))
    (quick.includes(name) ? test : longTest)(title.replace('%s', name), () => body(name));
}
