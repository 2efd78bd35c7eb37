import { MAX_DEPTH, MAX_NAME, TOO_LARGE } from './limits.ts';
import { plainTitle, type TapPoint } from './tap-point.ts';

/** The lines at one indentation: a whole stream, or one test's subtests. */
interface TapLevel {
  indent: number;
  points: TapPoint[];
  /** Test lines seen, to hold against the plan. */
  count: number;
  plan?: { count: number; first: boolean };
  /** The name in a `# Subtest:` line whose result is still to come. */
  announced?: string;
}

const BATS_TIMING = / in \d+ms$/;
const CUT_OFF = 'The TAP report was cut off in the middle of a test.';

/** One TAP report, as its lines come in. */
export class TapStream {
  readonly top: TapLevel = { indent: 0, points: [], count: 0 };
  problem?: string;
  /** Some level holds more test lines than it planned, so not all of them are the runner's. */
  surplus?: boolean;
  /** The subtests that are open, outermost first. */
  private readonly nested: TapLevel[] = [];

  /** Moves to the level at `indent`. `closer` is the test line found there, which owns the subtests above it. */
  enterLevel(indent: number, closer?: TapPoint): TapLevel {
    while (this.innermost().indent > indent) this.closeLevel(indent, closer);
    if (this.innermost().indent < indent) {
      if (this.nested.length < MAX_DEPTH) this.nested.push({ indent, points: [], count: 0 });
      else this.problem ??= TOO_LARGE;
    }
    return this.innermost();
  }

  addPoint(indent: number, point: TapPoint): void {
    const level = this.enterLevel(indent, point);
    point.announced = level.announced !== undefined;
    level.announced = undefined;
    level.points.push(point);
    level.count++;
  }

  announce(indent: number, name: string): void {
    this.enterLevel(indent).announced = plainTitle(name.slice(0, 2 * MAX_NAME));
  }

  announcedAt(indent: number): string | undefined {
    return [this.top, ...this.nested].find((level) => level.indent === indent)?.announced;
  }

  end(): void {
    this.enterLevel(0);
    if (this.top.announced !== undefined) this.problem ??= CUT_OFF;
    this.checkPlan(this.top);
    // `bats --timing` ends every name so. One such name among others is the test's own.
    const { points } = this.top;
    if (points.every(({ title }) => BATS_TIMING.test(title))) {
      for (const point of points) point.title = point.title.replace(BATS_TIMING, '');
    }
  }

  private innermost(): TapLevel {
    return this.nested.at(-1) ?? this.top;
  }

  private closeLevel(target: number, closer?: TapPoint): void {
    const level = this.nested.pop();
    if (!level) return;
    const parent = this.innermost();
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
      this.problem ??= CUT_OFF;
    } else {
      // Indented text that only looks like TAP, such as an error message. It may fail a run but not pass one.
      for (const point of level.points) if (!point.ok) parent.points.push(point);
      return;
    }
    this.checkPlan(level);
  }

  private checkPlan({ plan, count }: TapLevel): void {
    if (!plan) {
      this.problem ??= 'The TAP report has no plan, so it may have been cut off.';
    } else if (plan.count !== count) {
      this.problem ??= `The TAP report plans ${plan.count} tests but holds ${count}.`;
      this.surplus ||= count > plan.count;
    }
  }
}
