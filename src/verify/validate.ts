import type { KnownPatch } from '../case/case.ts';
import { loadCase } from '../case/load.ts';
import { InputError } from '../verdict/input-error.ts';
import type { Outcome, Verdict } from '../verdict/verdict.ts';
import type { VerifyOptions } from './options.ts';
import { verify } from './verify.ts';

export interface Trial {
  expect: Outcome[];
  verdict: Verdict;
  asExpected: boolean;
}

const isGood = ({ expect }: KnownPatch): boolean => expect.every((outcome) => outcome === 'clean');
// A patch that merely fails to apply or build shows nothing about the checks.
const isNaive = ({ expect }: KnownPatch): boolean =>
  expect.every((outcome) => !['clean', 'inconclusive', 'tampered'].includes(outcome));

/** Proves a case by its known patches: its checks must pass a good fix and catch a naive one. */
export async function validate(
  options: Omit<VerifyOptions, 'patches' | 'base' | 'head'> & { case: string },
): Promise<Trial[]> {
  const { known, reference } = await loadCase(options.case);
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
    throw new InputError(`${options.case} cannot be validated: \`known\` needs ${lacks.join(', and ')}.`);

  const verdicts = await verify({ ...options, patches: patches.map(({ patch }) => patch) });
  return verdicts.map((verdict, index) => {
    const { expect } = patches[index] as KnownPatch;
    return { expect, verdict, asExpected: expect.includes(verdict.outcome) };
  });
}
