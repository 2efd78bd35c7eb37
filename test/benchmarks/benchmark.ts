import { join } from 'node:path';
import { expect } from 'vitest';
import { newFolder, ROOT } from '../support/cases.ts';
import { run } from '../support/cli.ts';

/** It only catches a hang. */
export const BENCHMARK_TIMEOUT_MS = 40 * 60_000;

/** Runs a script of `benchmarks/`, and returns what it printed. A wrong verdict makes it fail. */
export async function benchmark(script: string, ...args: string[]) {
  const { status, stdout, stderr } = await run(
    process.execPath,
    [join(ROOT, 'benchmarks', script), ...args],
    {
      env: { PATCHASSAY_STORE: join(newFolder(), 'store') },
    },
  );
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

interface Floor {
  inputs: number;
  caught: number;
  breaksSeen: number;
  /** The chains' last releases in which the search finds a real flaw. A finding in any other is a false alarm. */
  flawed: string[];
}

/** The search is bounded by count, so it scores the same on every machine. */
export async function expectUnaidedScore(ecosystem: string, floor: Floor) {
  const printed = await benchmark('unaided.js', ecosystem, '--inputs', String(floor.inputs));
  // So that a floor can be raised when the search gets better.
  console.log(printed.slice(printed.indexOf('Incomplete releases caught')));
  const figure = (label: string) => Number(new RegExp(`^ *${label}:? +(\\d+) of`, 'm').exec(printed)?.[1]);
  expect(figure('all'), printed).toBeGreaterThanOrEqual(floor.caught);
  expect(figure('Breaks of valid use seen'), printed).toBeGreaterThanOrEqual(floor.breaksSeen);
  expect(figure('Findings that did not replay'), printed).toBe(0);
  const [, listed] = printed.split(/^Last releases with a finding.*/m);
  expect(floor.flawed, printed).toEqual(expect.arrayContaining(listed.match(/pkg:\S+/g) ?? []));
}
