import type { Case, KnownPatch } from '../case/case.ts';
import { loadCase } from '../search/load-case.ts';
import { InputError } from '../verdict/input-error.ts';
import type { Outcome, Verdict } from '../verdict/verdict.ts';
import type { VerifyOptions } from './options.ts';
import { verify } from './verify.ts';

export interface KnownPatchResult {
  expect: Outcome[];
  verdict: Verdict;
  asExpected: boolean;
}

/** Whether a patch came out otherwise for a fault of the machine, which no change to the case would mend. */
export const isMachineFault = ({ asExpected, verdict }: KnownPatchResult): boolean =>
  !asExpected && verdict.gaps.some(({ blame }) => blame === 'infrastructure');

export const isGood = ({ expect }: KnownPatch): boolean => expect.every((outcome) => outcome === 'clean');
// A patch that merely fails to apply or build shows nothing about the checks.
const isNaive = ({ expect }: KnownPatch): boolean =>
  expect.every((outcome) => !['clean', 'inconclusive', 'tampered'].includes(outcome));

/** The patches that prove a case. `name` is the case, as a message should call it. */
export function provingPatches({ known, reference }: Case, name: string): KnownPatch[] {
  const isListed = known.some(({ patch }) => patch === reference);
  const patches: KnownPatch[] =
    reference && !isListed ? [{ patch: reference, expect: ['clean'] }, ...known] : known;

  const lacks = [
    ...(patches.some(isGood) ? [] : ['a good patch, such as `{ patch: patches/good.diff, expect: clean }`']),
    ...(patches.some(isNaive)
      ? []
      : ['a naive patch, such as `{ patch: patches/naive.diff, expect: incomplete }`']),
  ];
  if (lacks.length > 0)
    throw new InputError(`${name} cannot be validated: \`known\` needs ${lacks.join(', and ')}.`);
  return patches;
}

/** Proves a case by its known patches: its checks must pass a good fix and catch a naive one. */
export async function validate(
  options: Omit<VerifyOptions, 'patches' | 'base' | 'head'> & { case: string },
): Promise<KnownPatchResult[]> {
  const patches = provingPatches(await loadCase(options.case), options.case);
  const verdicts = await verify({ ...options, policy: false, patches: patches.map(({ patch }) => patch) });
  return verdicts.map((verdict, index) => {
    const { expect } = patches[index] as KnownPatch;
    return { expect, verdict, asExpected: expect.includes(verdict.outcome) };
  });
}
