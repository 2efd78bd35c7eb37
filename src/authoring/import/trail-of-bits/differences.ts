import { isOverridden } from './commands.ts';
import type { Helpers } from './helpers.ts';
import type { Pins } from './pins.ts';
import { missingKinds, type PlanCheck, unknownKeys, type ValidationPlan, wordsOf } from './plan.ts';

/** All in which the case will not do what the plan's own runner does. */
export function differencesOf(plan: ValidationPlan, pins: Pins, helpers: Helpers): string[] {
  const checksThat = (matches: (check: PlanCheck) => boolean): string[] =>
    plan.checks.filter(matches).map(({ id }) => id);
  const mentioning = (pattern: RegExp): string[] => [
    ...checksThat((check) => wordsOf(check).some((word) => pattern.test(word))),
    ...[...helpers.files]
      .filter(([, { content }]) => pattern.test(Buffer.from(content).toString('latin1')))
      .map(([path]) => path),
  ];
  const remarks: [names: string[], remark: string][] = [
    [
      checksThat((check) => wordsOf(check).some((word) => word.includes('{side}'))),
      'No check is told which tree it runs on. One that uses {side} is a gap until you edit it',
    ],
    [mentioning(/PPV_SIDE/), 'PPV_SIDE is not set'],
    [mentioning(/(^|["'`(]|^\s+)git(["' ]|$)/m), 'The tree has no .git, so git commands fail'],
    [
      checksThat(({ kind }) => kind === 'control'),
      'A control that fails with the patch is a behavior change, where the plan calls the run inconclusive',
    ],
    [
      checksThat(({ kind }) => kind === 'behavior'),
      'Output that varies between runs of the base is not compared, and the comparison runs under `limits.timeout`',
    ],
    [
      plan.submodules,
      'A submodule is there only if your checkout has it. For a patch that moves one, give --base and --head in place of --patch',
    ],
    [
      plan.checks.flatMap(({ id, env }) =>
        Object.keys(env)
          .filter(isOverridden)
          .map((name) => `${name} of ${id}`),
      ),
      "Variables that the plan's runner sets itself keep its values",
    ],
    [helpers.passedOver, 'Links and special files beside the plan are not copied'],
    [helpers.diffs, 'Diffs beside the plan that no check names are not copied, since they may show a fix'],
    [pins.movedRefs, "Refs have moved or are gone, and the plan's pinned commits are used"],
    [missingKinds(plan), "The plan's runner would refuse it, for want of these kinds of check"],
    [unknownKeys(plan), 'Unknown keys are left out'],
    [
      plan.evidence_level === 'runtime' ? [] : [plan.evidence_level],
      'The checks never run the reported behavior, and no verdict will say so. Their evidence level is',
    ],
  ];
  return [
    ...remarks
      .filter(([names]) => names.length > 0)
      .map(([names, remark]) => `${remark}: ${names.join(', ')}.`),
    "The base's tests are put back in the patched tree, where the plan's runner runs the patch's. So a fix that updates a test is a behavior change, until you name that test's file in `mayChange`.",
    'Each check starts from a fresh tree, in a sandbox with no network and none of your home folder. Put installs in `setup`, shared build steps in `build`, and what you passed to --allow-env in `env`.',
  ];
}
