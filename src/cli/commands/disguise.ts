import { join } from 'node:path';
import { type Disguised, disguise, NAMES_FILE } from '../../authoring/disguise/disguise.ts';
import { count } from '../../evidence/evidence.ts';
import { inert } from '../../report/inert.ts';
import { Unavailable } from '../../workspace/unavailable.ts';
import { EXIT } from '../exit-status.ts';
import type { FlagsOf } from '../options.ts';
import { complain, printResult, shortPath } from '../output.ts';
import type { Context } from '../perform.ts';
import type * as usage from '../usage/authoring.ts';
import { renderValidation, statusOfValidation, trialAsJson } from './validate.ts';

function summary({ folder, defined, tried }: Disguised): string[] {
  if (!folder)
    return [
      `Nothing was written: no copy validated, with ${tried.join(', then ')} of the names renamed.`,
      'See that the case itself validates, and name with --keep what the failure points to.',
    ];
  const failed = tried.slice(0, -1);
  return [
    `Wrote ${join(shortPath(folder), 'case.yaml')}, with ${tried.at(-1)} of ${count(defined, 'name')} renamed.`,
    ...(failed.length > 0 ? [`With ${failed.join(' or ')} renamed, it did not validate.`] : []),
    `${NAMES_FILE} lists them. Keep it from agents, as you do the patches.`,
  ];
}

function asJson({ id, folder, defined, tried, trials }: Disguised): object {
  const renamed = folder ? tried.at(-1) : 0;
  const patches = trials.map(trialAsJson);
  return { schema: 1, case: id, valid: Boolean(folder), folder, defined, renamed, tried, patches };
}

export async function run(
  file: string,
  { json, ...flags }: FlagsOf<typeof usage.disguise>,
  { signal, progress }: Context,
): Promise<number> {
  try {
    const result = await disguise({ ...flags, case: file, onEvent: progress.onEvent, signal });
    printResult(json, asJson(result), (screen) => [
      '',
      renderValidation(result.trials, screen),
      ...summary(result).map(inert),
    ]);
    return statusOfValidation(result.trials);
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    progress.clear();
    complain(`Nothing was written. ${error.message}\n${error.output.slice(-2000)}`);
    return EXIT.inconclusive;
  }
}
