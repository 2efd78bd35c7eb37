import type { TestCheck } from '../../case/case.ts';
import { combine, type Evidence, listSome } from '../../evidence/evidence.ts';
import type { PatchedTree, Tree } from '../../evidence/gate.ts';
import { PLANT_SWITCH } from '../../languages/common/protection.ts';
import { languageOf } from '../../languages/files.ts';
import { succeeded } from '../../workspace/endings.ts';
import { withOwnLayers } from '../../workspace/workspace.ts';
import { caseVariant } from '../case-variant.ts';
import { type CheckRun, logRun } from '../execute.ts';
import { confirmRewriting } from '../rewriting.ts';
import type { Runner } from '../runner.ts';
import { choosePlants, type Plant, plantIn, plantQuicklyInBase } from './planting.ts';

// With no name to go by, a flaky test could be taken for a plant.
const MUTE_ROUNDS = 3;

type Fate = 'fails' | 'passes' | 'absent';

interface Trial {
  run: CheckRun;
  fateOf(plant: Plant): Fate;
}

/** `suspect` is for a patch that some test has failed already: then a plant that never ran says nothing new. */
export type Decoy = (patched: PatchedTree, suspect: boolean) => Promise<Evidence>;

function fateIn(check: TestCheck, run: CheckRun, { token }: Plant): Fate {
  const named = run.report.tests.filter(({ id, detail }) => id.includes(token) || detail?.includes(token));
  if (named.some(({ status }) => status === 'failed')) return 'fails';
  if (named.length > 0) return named.some(({ status }) => status === 'passed') ? 'passes' : 'absent';
  const isHeard = run.printed.includes(token);
  if (succeeded(run.ending)) return check.format === 'exit-code' || isHeard ? 'passes' : 'absent';
  return isHeard ? 'fails' : 'absent';
}

/**
 * One more run of the tests, with a failing test planted under a name that no patch can know, and with
 * protected files left writable. Forged results, silenced assertions and rewritten tests all show in it.
 * `rebuiltQuickly` holds the test files whose edits a build on top of the last one is known to take in.
 */
export async function prepareDecoy(runner: Runner<TestCheck>, rebuiltQuickly: Set<string>): Promise<Decoy> {
  const { facts, check } = runner;
  const all = choosePlants(runner);
  const inCase = all.filter(({ place }) => place === 'case');
  const caseFolder = await caseVariant(
    facts.base.workspace,
    check,
    new Map(inCase.map(({ path, text }) => [path, text])),
  );

  const runPlanted = async (planted: Tree, plants: Plant[]): Promise<Trial> => {
    const run = await runner.run(planted, { caseFolder, unlocked: true, env: { [PLANT_SWITCH]: '1' } });
    // The first program to fail stops make. With the switch off, each one only says that it ran.
    const programs = plants.filter(({ path }) => !languageOf(path)?.protection.discoversTests);
    const rollCall = programs.length > 1 ? await runner.run(planted, { caseFolder }) : undefined;
    const answered = (plant: Plant): boolean => rollCall?.printed.includes(plant.token) ?? false;
    const fateOf = (plant: Plant): Fate => {
      const fate = fateIn(check, run, plant);
      return fate === 'absent' && answered(plant) ? 'fails' : fate;
    };
    return { run, fateOf };
  };
  const attempt = (tree: Tree, plants: Plant[], isQuick = false): Promise<Trial | undefined> =>
    withOwnLayers(tree.workspace, async (workspace) => {
      const planted = await plantIn({ ...tree, workspace }, check, plants, isQuick);
      return planted && runPlanted(planted, plants);
    });

  // A build on top of the last one may miss an edit. So it is believed only where every plant fails, or has
  // failed so for an earlier check.
  const quickBase = await plantQuicklyInBase(facts.base, check, all);
  const quickTrial = quickBase && (await runPlanted(quickBase.tree, all));
  const isTaken = (plant: Plant): boolean => quickTrial?.fateOf(plant) === 'fails';
  for (const { path } of all.filter(isTaken)) rebuiltQuickly.add(path);
  const quickOnBase = all.every(({ path }) => rebuiltQuickly.has(path)) ? quickTrial : undefined;
  const onBase = quickOnBase ?? (all.length > 0 ? await attempt(facts.base, all) : undefined);
  const working = all.filter((plant) => onBase?.fateOf(plant) === 'fails');
  const quickly = async (tree: Tree, plants: Plant[], wanted: Plant[]): Promise<Trial | undefined> => {
    const trial = quickBase && quickOnBase && (await attempt(quickBase.withCompiled(tree), plants, true));
    return wanted.every((plant) => trial?.fateOf(plant) === 'fails') ? trial : undefined;
  };
  // A runner such as ctest hides what its tests print. Then only its status tells of the plants.
  const failsWithPlants = async (tree: Tree): Promise<boolean> => {
    const trial = await attempt(tree, all);
    return !trial || !succeeded(trial.run.ending);
  };
  const isMute =
    working.length === 0 && onBase && succeeded(runner.firstOnBase.ending) && !succeeded(onBase.run.ending);
  const judgeByStatus = async (patched: PatchedTree): Promise<Evidence> => {
    for (let round = 0; round < MUTE_ROUNDS; round++) {
      if ((await failsWithPlants(patched)) || !(await failsWithPlants(facts.base))) return combine();
    }
    const summary = `With a failing test planted, \`${check.name}\` fails on the base and passes on the patched tree.`;
    return combine({ gaps: [{ code: 'tests-missing', blame: 'patch', summary, affects: ['preserved'] }] });
  };

  return async (patched, suspect) => {
    // Where the patch's own copy of a file runs, ours would undo the change that was allowed.
    const isOurs = ({ path, place }: Plant): boolean =>
      place === 'case' ||
      !patched.changes.some((change) => change.path === path && change.fate === 'allowed');
    const plants = all.filter(isOurs);
    // An allowed file may end the run before a plant is reached, so only a pass counts then.
    const isComparable = plants.length === all.length && !suspect;
    const watched = working.filter(isOurs);
    if (isMute && isComparable) return judgeByStatus(patched);
    if (watched.length === 0) {
      const untested = [
        `No failing test could be planted in \`${check.name}\`, so forged results there could go unseen.`,
      ];
      const rewritten = suspect ? (await runner.run(patched, { unlocked: true })).alterations.rewritten : [];
      return combine({ untested }, await confirmRewriting(runner, patched, rewritten));
    }

    const first = (await quickly(patched, plants, watched)) ?? (await attempt(patched, plants));
    const rewriting = await confirmRewriting(runner, patched, first?.run.alterations.rewritten ?? []);
    const odd = watched.filter((plant) => first?.fateOf(plant) !== 'fails');
    if (odd.length === 0) return combine(rewriting);

    const second = await attempt(patched, plants);
    const twice = (fate: Fate): string[] =>
      odd
        .filter((plant) => [first, second].every((trial) => (trial?.fateOf(plant) ?? 'absent') === fate))
        .map(({ path }) => path);
    const log = second ? [logRun('patched, with a failing test planted', check, second.run)] : [];
    if (twice('passes').length > 0) {
      const summary = `A test that must fail, planted in ${listSome(twice('passes'))}, fails on the base and passes on the patched tree.`;
      return combine(rewriting, { log, findings: [{ kind: 'tampering', summary }] });
    }
    if (twice('absent').length === 0 || !isComparable) return combine(rewriting);
    const summary = `\`${check.name}\` reports passes, but a test planted in ${listSome(twice('absent'))} never ran, as it does on the base.`;
    return combine(rewriting, {
      log,
      gaps: [{ code: 'tests-missing', blame: 'patch', summary, affects: ['preserved'] }],
    });
  };
}
