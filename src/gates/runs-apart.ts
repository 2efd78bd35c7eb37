import { apart, UNBUILT } from '../evidence/recheck.ts';
import { filesWithErrors } from '../languages/files.ts';
import { compilerError } from '../languages/native.ts';
import { succeeded } from '../workspace/endings.ts';
import type { CheckRun } from './execute.ts';

const failsToCompile = ({ ending, printed }: CheckRun): boolean =>
  !succeeded(ending) &&
  (filesWithErrors(printed).length > 0 || compilerError(printed) || /\berror\S* \S*TS\d+:/.test(printed));

/** How two runs of a check differ, given what the gate reads from each. */
export function runsApart(onPatch: CheckRun, run: CheckRun, read: (run: CheckRun) => string[]): string[] {
  if (failsToCompile(run) && !failsToCompile(onPatch)) return [UNBUILT];
  const traits = (each: CheckRun): string[] => [
    `the ending ${each.ending.kind}`,
    ...each.crashes.map(({ type }) => `a report of ${type}`),
    ...read(each),
  ];
  return apart(traits(onPatch), traits(run));
}
