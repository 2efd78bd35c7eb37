import { join } from 'node:path';
import { type Disguised, disguise, NAMES_FILE } from '../../authoring/disguise/disguise.ts';
import { count } from '../../evidence/evidence.ts';
import { inert, inertJson, inertLines } from '../../report/inert.ts';
import { screenFor } from '../../report/paint.ts';
import { Unavailable } from '../../workspace/unavailable.ts';
import { EXIT } from '../exit-status.ts';
import type { Context } from '../perform.ts';
import { shortPath } from '../short-path.ts';
import { renderValidation, statusOfValidation } from './validate.ts';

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

function asJson({ id, folder, defined, tried, trials }: Disguised): string {
  const patches = trials.map(({ verdict, expect }) => ({
    name: verdict.patch.name,
    expect,
    outcome: verdict.outcome,
    run: verdict.run,
  }));
  const renamed = folder ? tried.at(-1) : 0;
  return inertJson({ schema: 1, case: id, valid: Boolean(folder), folder, defined, renamed, tried, patches });
}

export async function run(
  file: string,
  { json, ...flags }: { out: string; seed?: number; keep?: string[]; trustSetup?: boolean; json?: boolean },
  { signal, progress }: Context,
): Promise<number> {
  try {
    const result = await disguise({ ...flags, case: file, onEvent: progress.onEvent, signal });
    const lines = json
      ? [asJson(result)]
      : ['', renderValidation(result.trials, screenFor(process.stdout)), ...summary(result).map(inert)];
    process.stdout.write(`${lines.join('\n')}\n`);
    return statusOfValidation(result.trials);
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    progress.clear();
    const text = `Nothing was written. ${error.message}\n${error.output.slice(-2000)}`;
    process.stderr.write(`${inertLines(text.trimEnd()).join('\n')}\n`);
    return EXIT.inconclusive;
  }
}
