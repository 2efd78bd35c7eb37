import { posix } from 'node:path';
import type { TestCheck } from '../../case/case.ts';
import { focusFor } from '../../ecosystems/projects/focus.ts';
import type { Gap } from '../../verdict/verdict.ts';
import { changedFiles } from '../code/changed-files.ts';
import { combine, count, endingGap, listSome, tellingLines } from '../evidence.ts';
import type { Assessment, Gate, PatchedTree, Tree } from '../lab.ts';
import type { Results } from '../tests/results.ts';
import { explain, noReproducer, withWorth } from './explain.ts';
import { partTests, type TestEdits } from './test-edits.ts';
import { buildWith, tryTests } from './trial.ts';
import { type Weighing, weigh } from './weigh.ts';

export const OWN_TESTS = 'own-tests';
const MOST_FILES_ALONE = 8;

/** With no case file, the tests that a patch brings are its claim that a flaw is gone. */
export interface Claim {
  /** The one test that shows the flaw. */
  reproducer?: string;
  /** Whether the suite's command is our own, and so can be narrowed to the patch's files. */
  mayNarrow: boolean;
}

export interface OwnTestsAssessment extends Assessment {
  reproducers: string[];
}

interface Job {
  base: Tree;
  suite: TestCheck;
  claim: Claim;
  patched: PatchedTree;
  edits: TestEdits;
  /** The patched tree with its own tests. */
  own: Tree;
}

function narrowing({ suite, claim, patched }: Job) {
  const focus = claim.mayNarrow ? focusFor(suite) : undefined;
  const local = (path: string): string => posix.relative(patched.workspace.case.workdir, path);
  return {
    holdsTests: (path: string): boolean =>
      !local(path).startsWith('../') && (focus?.holdsTests(local(path)) ?? false),
    /** With no files, the whole suite. */
    check: (files: string[]): TestCheck => ({
      ...suite,
      name: OWN_TESTS,
      run: focus && files.length > 0 ? focus.command(files.map(local)) : suite.run,
    }),
  };
}

/** Weighs the tests in these files. `leftOut` are test files that stay off the base. */
async function weighFiles(
  job: Job,
  files: string[],
  leftOut: string[] = [],
): Promise<Weighing & { unbuilt?: string }> {
  const { claim, patched, edits, own } = job;
  const { workspace, changes } = patched;
  const checkOf = narrowing(job).check;
  const forBase = edits.forBase.filter(({ path }) => !leftOut.includes(path));
  const base = await buildWith(workspace, job.base, forBase);
  const old = files.filter((path) => workspace.source.files.has(path));
  const resultsOn = async (tree: Tree | undefined, some: string[]): Promise<Results> =>
    tree ? (await tryTests({ ...tree, workspace }, checkOf(some))).results : new Map();

  const weighing = await weigh({
    check: checkOf(files),
    base,
    patched: own,
    picked: claim.reproducer,
    lacking: {
      oldCode: changedFiles(patched)
        .flatMap(({ before }) => before)
        .join('\n'),
      newFiles: changes
        .filter(({ kind, path }) => kind === 'added' && !forBase.some((edit) => edit.path === path))
        .map(({ path }) => path),
    },
    oldResults: (side) =>
      resultsOn(files.length > 0 && old.length === 0 ? undefined : side === 'base' ? job.base : patched, old),
    withSnapshots: async () =>
      resultsOn(
        edits.snapshots.length > 0
          ? (await buildWith(workspace, patched, [...edits.forPatched, ...edits.snapshots])).tree
          : undefined,
        files,
      ),
  });
  return { ...weighing, unbuilt: base.tree ? undefined : base.output };
}

const hasReproducer = ({ weighed }: Weighing): boolean => withWorth(weighed, 'reproduces').length > 0;

/** Tries the patch's test files together, then one by one, since one that cannot load may stop the others. */
async function search(job: Job): Promise<Weighing & { unbuilt?: string }> {
  const { paths } = job.edits;
  const files = paths.filter(narrowing(job).holdsTests);
  const together = await weighFiles(job, files);
  if (hasReproducer(together) || together.onPatched.run.ending.kind !== 'exited') return together;

  const programs = files.length > 0 ? files : paths.filter((path) => /\.(rs|c|cc|cpp)$/.test(path));
  const hasStopped = together.unbuilt !== undefined || withWorth(together.weighed, 'unreal').length > 0;
  const attempts = [
    ...(hasStopped && programs.length > 1 ? programs.slice(0, MOST_FILES_ALONE) : []).map(
      (file) => () =>
        weighFiles(
          job,
          files.length > 0 ? [file] : [],
          programs.filter((other) => other !== file),
        ),
    ),
    // Changed data or helpers may feed the tests of any file, and the chosen test may be in any.
    ...(files.length > 0 && (files.length < paths.length || job.claim.reproducer !== undefined)
      ? [() => weighFiles(job, [])]
      : []),
  ];
  for (const attempt of attempts) {
    const other = await attempt();
    if (!hasReproducer(other)) continue;
    const failing = withWorth(together.weighed, 'unmet', 'broken', 'regresses');
    const unseen = failing.filter(({ test }) => !other.weighed.some((each) => each.test.id === test.id));
    return { ...other, weighed: [...other.weighed, ...unseen], log: [...together.log, ...other.log] };
  }
  return together;
}

function without(gap: Gap, summary: string, log: string[] = []): OwnTestsAssessment {
  return { ...combine({ gaps: [gap], log }), ran: false, summary, reproducers: [] };
}

async function assess(
  base: Tree,
  suite: TestCheck,
  claim: Claim,
  patched: PatchedTree,
): Promise<OwnTestsAssessment> {
  const { workspace, changes } = patched;
  const edits = partTests(workspace, changes);
  if (edits.paths.length === 0 && claim.reproducer === undefined) {
    const snapshots = edits.snapshots.map(({ path }) => path);
    const why =
      snapshots.length > 0
        ? `the patch changes no test, and a snapshot never counts (${listSome(snapshots)})`
        : 'the patch adds or changes no test';
    return without(noReproducer(why), 'the patch has no tests');
  }
  const built = await buildWith(workspace, patched, edits.forPatched);
  if (!built.tree) {
    const summary = "The patched tree does not build with the patch's own tests.";
    const gap: Gap = {
      code: 'build-failed',
      blame: 'patch',
      summary,
      affects: ['closed'],
      detail: tellingLines(built.output),
    };
    return without(gap, 'they do not build', [built.output]);
  }

  const { weighed, onPatched, log, unbuilt } = await search({
    base,
    suite,
    claim,
    patched,
    edits,
    own: built.tree,
  });
  const { ending, output } = onPatched.run;
  if (ending.kind !== 'exited')
    return without(
      {
        ...endingGap("the run of the patch's tests", 'patched', ending, ['closed']),
        detail: tellingLines(output),
      },
      'cut short',
      log,
    );
  if (unbuilt !== undefined && withWorth(weighed, 'broken').length === 0)
    return without(
      noReproducer("the patch's tests do not compile on the base", tellingLines(unbuilt)),
      'they do not build on the base',
      log,
    );

  const evidence = combine(explain(weighed, claim.reproducer), { log });
  const reproducers = withWorth(weighed, 'reproduces').map(({ test }) => test.id);
  const summary = `${count(reproducers.length, 'test')} failed on the base and passed with the patch`;
  return { ...evidence, ran: reproducers.length + evidence.findings.length > 0, summary, reproducers };
}

/** The gate that takes a patch's own tests as its reproducers. The base has nothing to show until a patch comes. */
export function ownTestsGate(base: Tree, suite: TestCheck, claim: Claim): Gate {
  return {
    check: { name: OWN_TESTS, kind: 'reproducer', hidden: false },
    onBase: '',
    assess: (patched) => assess(base, suite, claim, patched),
  };
}
