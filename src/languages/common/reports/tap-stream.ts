import { MAX_DEPTH, MAX_NAME, TOO_LARGE } from './limits.ts';
import { plainTitle, type TapPoint } from './tap-point.ts';

/** The lines at one indentation: a whole stream, or one test's subtests. */
export interface TapLevel {
  indent: number;
  points: TapPoint[];
  /** Test lines seen, to hold against the plan. */
  count: number;
  plan?: { count: number; first: boolean };
  /** The name in a `# Subtest:` line whose result is still to come. */
  announced?: string;
}

export interface TapStream {
  top: TapLevel;
  /** The subtests that are open, outermost first. */
  nested: TapLevel[];
  problem?: string;
  /** Some level holds more test lines than it planned, so not all of them are the runner's. */
  surplus?: boolean;
}

const BATS_TIMING = / in \d+ms$/;
const CUT_OFF = 'The TAP report was cut off in the middle of a test.';

export function newStream(): TapStream {
  return { top: { indent: 0, points: [], count: 0 }, nested: [] };
}

/** Moves to the level at `indent`. `closer` is the test line found there, which owns the subtests above it. */
export function enterLevel(stream: TapStream, indent: number, closer?: TapPoint): TapLevel {
  while (innermost(stream).indent > indent) closeLevel(stream, indent, closer);
  if (innermost(stream).indent < indent) {
    if (stream.nested.length < MAX_DEPTH) stream.nested.push({ indent, points: [], count: 0 });
    else stream.problem ??= TOO_LARGE;
  }
  return innermost(stream);
}

export function addPoint(stream: TapStream, indent: number, point: TapPoint): void {
  const level = enterLevel(stream, indent, point);
  point.announced = level.announced !== undefined;
  level.announced = undefined;
  level.points.push(point);
  level.count++;
}

export function announce(stream: TapStream, indent: number, name: string): void {
  enterLevel(stream, indent).announced = plainTitle(name.slice(0, 2 * MAX_NAME));
}

export function announcedAt(stream: TapStream, indent: number): string | undefined {
  return [stream.top, ...stream.nested].find((level) => level.indent === indent)?.announced;
}

export function endStream(stream: TapStream): void {
  enterLevel(stream, 0);
  if (stream.top.announced !== undefined) stream.problem ??= CUT_OFF;
  checkPlan(stream, stream.top);
  // `bats --timing` ends every name so. One such name among others is the test's own.
  const { points } = stream.top;
  if (points.every(({ title }) => BATS_TIMING.test(title))) {
    for (const point of points) point.title = point.title.replace(BATS_TIMING, '');
  }
}

function innermost(stream: TapStream): TapLevel {
  return stream.nested.at(-1) ?? stream.top;
}

function closeLevel(stream: TapStream, target: number, closer?: TapPoint): void {
  const level = stream.nested.pop();
  if (!level) return;
  const parent = innermost(stream);
  const previous = parent.points.at(-1);
  const closedHere = parent.indent <= target ? closer : undefined;
  if (previous?.opensBrace && !previous.children && level.plan && parent.announced === undefined) {
    previous.children = level.points;
    previous.title = previous.title.replace(/ \{$/, '');
  } else if (closedHere && (level.plan || parent.announced !== undefined)) {
    closedHere.children = level.points;
  } else if (parent.announced !== undefined) {
    // The parent's result never came. Its announced name keeps its subtests' ids as they would have been.
    parent.points.push({ ok: true, excused: true, title: parent.announced, children: level.points });
    parent.announced = undefined;
    stream.problem ??= CUT_OFF;
  } else {
    // Indented text that only looks like TAP, such as an error message. It may fail a run but not pass one.
    for (const point of level.points) if (!point.ok) parent.points.push(point);
    return;
  }
  checkPlan(stream, level);
}

function checkPlan(stream: TapStream, { plan, count }: TapLevel): void {
  if (!plan) {
    stream.problem ??= 'The TAP report has no plan, so it may have been cut off.';
  } else if (plan.count !== count) {
    stream.problem ??= `The TAP report plans ${plan.count} tests but holds ${count}.`;
    stream.surplus ||= count > plan.count;
  }
}
