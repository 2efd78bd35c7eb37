import type { Fault } from '../../case/case.ts';
import type { Tree } from '../../evidence/gate.ts';
import type { Crash } from '../../languages/common/crash.ts';
import { identity } from '../../languages/crash-kinds.ts';
import { type InputRun, isHang, MOST_FULL_WAITS } from '../../search/drivers/batch.ts';
import type { Injector } from './injector.ts';
import { type Counts, NO_FAULT, type Point, pointsFor, readCounts } from './points.ts';

const LEAST_TIMEOUT_MS = 3000;
const SLOWDOWN = 10;

export interface FaultRunner {
  fault: Fault;
  inject: Injector;
}

export interface FaultHit {
  point: Point;
  crash: Crash;
  run: InputRun;
  /** Every fault of the sweep that gave it. */
  points?: Point[];
}

/** One tree, under every fault. */
export interface Sweep {
  /** The run with no fault. Missing if it never ended. */
  plain?: InputRun;
  counts: Counts;
  timeoutMs: number;
  tried: number;
  planned: number;
  /** False where the run is so long that its faults were sampled. */
  isWhole: boolean;
  hits: FaultHit[];
}

/** To abort, or to die of a closed pipe, is a fair answer to a failed call. */
export const flawsOf = ({ crashes }: InputRun): Crash[] =>
  crashes.filter(({ type }) => type !== 'ABRT' && type !== 'PIPE');

/** Runs faults with the frames named, each in a fresh process. */
export async function runNamed(
  { inject }: FaultRunner,
  tree: Tree,
  points: Point[],
  timeoutMs: number,
): Promise<FaultHit[]> {
  const runs = await inject(tree, points, { timeoutMs, isPatient: true });
  return runs.flatMap((run, index) =>
    flawsOf(run).map((crash) => ({ point: points[index] as Point, crash, run })),
  );
}

/** Runs faults quickly, and then the first of them to give each crash again, with the frames named. */
export async function runPoints(
  runner: FaultRunner,
  tree: Tree,
  points: Point[],
  timeoutMs: number,
): Promise<Pick<Sweep, 'hits' | 'tried'>> {
  const runs = await runner.inject(tree, points, { timeoutMs, unnamed: true });
  const giving = new Map<string, Point[]>();
  for (const [index, run] of runs.entries())
    for (const key of flawsOf(run).map(identity))
      giving.set(key, [...(giving.get(key) ?? []), points[index] as Point]);
  const firsts = new Set([...giving.values()].map(([first]) => first as Point));
  const named = await runNamed(runner, tree, [...firsts], timeoutMs);
  const hits = named.map((hit) => {
    // A fault gives its crashes in the same order, named or not.
    const unnamed = flawsOf(runs[points.indexOf(hit.point)] as InputRun)[flawsOf(hit.run).indexOf(hit.crash)];
    return { ...hit, points: unnamed && giving.get(identity(unnamed)) };
  });
  // Later hangs got a shorter wait. If the first was only slow, they tell nothing.
  const hangs = runs.filter(({ crashes }) => crashes.some(isHang)).length;
  const areReal = hits.some(({ crash }) => isHang(crash));
  return { hits, tried: runs.length - (areReal ? 0 : Math.max(0, hangs - MOST_FULL_WAITS)) };
}

export async function sweep(runner: FaultRunner, tree: Tree): Promise<Sweep> {
  const started = performance.now();
  const [plain] = await runner.inject(tree, [NO_FAULT], { timeoutMs: tree.workspace.case.limits.timeoutMs });
  const timeoutMs = Math.ceil(Math.max(LEAST_TIMEOUT_MS, (performance.now() - started) * SLOWDOWN));
  const counts = readCounts(plain?.inputAfter ?? '');
  const { points, isWhole } = pointsFor(runner.fault.inject, counts);
  const swept: Sweep = { plain, counts, timeoutMs, tried: 0, planned: points.length, isWhole, hits: [] };
  if (plain?.ending.kind !== 'exited' || counts.processes === 0) return swept;

  const { hits, tried } = await runPoints(runner, tree, points, timeoutMs);
  const unprovoked = flawsOf(plain).map((crash) => ({ point: NO_FAULT, crash, run: plain }));
  return { ...swept, tried, hits: [...unprovoked, ...hits] };
}
