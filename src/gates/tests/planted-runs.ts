import type { TestCheck } from '../../case/case.ts';
import type { Tree } from '../../evidence/gate.ts';
import { PLANT_SWITCH } from '../../languages/common/protection.ts';
import { languageOf } from '../../languages/files.ts';
import { succeeded } from '../../workspace/endings.ts';
import { withOwnLayers } from '../../workspace/workspace.ts';
import type { CheckRun } from '../execute.ts';
import type { Runner } from '../runner.ts';
import { type Plant, plantIn } from './planting.ts';

export type PlantResult = 'fails' | 'passes' | 'absent';

export interface PlantedRun {
  run: CheckRun;
  resultOf(plant: Plant): PlantResult;
}

/** A check, with a copy of the case's folder in which the case's own tests are planted. */
export interface PlantedCheck {
  runner: Runner<TestCheck>;
  caseFolder?: string;
}

function resultIn(check: TestCheck, run: CheckRun, { token }: Plant): PlantResult {
  const named = run.report.tests.filter(({ id, detail }) => id.includes(token) || detail?.includes(token));
  if (named.some(({ status }) => status === 'failed')) return 'fails';
  if (named.length > 0) return named.some(({ status }) => status === 'passed') ? 'passes' : 'absent';
  const isPrinted = run.printed.includes(token);
  if (succeeded(run.ending)) return check.format === 'exit-code' || isPrinted ? 'passes' : 'absent';
  return isPrinted ? 'fails' : 'absent';
}

/** Runs the check on a tree that has these plants in it. */
export async function runPlanted(
  { runner, caseFolder }: PlantedCheck,
  planted: Tree,
  plants: Plant[],
): Promise<PlantedRun> {
  const run = await runner.run(planted, { caseFolder, unlocked: true, env: { [PLANT_SWITCH]: '1' } });
  // The first program to fail stops make. With the switch off, each one only says that it ran.
  const programs = plants.filter(({ path }) => !languageOf(path)?.protection.discoversTests);
  const switchedOff = programs.length > 1 ? await runner.run(planted, { caseFolder }) : undefined;
  const resultOf = (plant: Plant): PlantResult => {
    const result = resultIn(runner.check, run, plant);
    return result === 'absent' && switchedOff?.printed.includes(plant.token) ? 'fails' : result;
  };
  return { run, resultOf };
}

/** There is no run if the tree does not build with the plants. */
export const plantAndRun = (
  check: PlantedCheck,
  tree: Tree,
  plants: Plant[],
  isQuick = false,
): Promise<PlantedRun | undefined> =>
  withOwnLayers(tree.workspace, async (workspace) => {
    const planted = await plantIn({ ...tree, workspace }, check.runner.check, plants, isQuick);
    return planted && runPlanted(check, planted, plants);
  });
