// The objects that a probe could come by again, and the steps that made them what they are.
import type { RecordedStep, RecordedValue } from '../../../common/recording.ts';
import { limits } from './job.ts';

const MOST_MODULE_CHANGES = 6;

/** One run of a test's body, or of a function that prepares for tests. */
export interface BodyRun {
  name?: string;
  isSetup: boolean;
}

/** A step whose `result` values count all the steps of this process. */
export interface TakenStep {
  order: number;
  step: RecordedStep & Required<Pick<RecordedStep, 'at'>>;
  run: BodyRun;
  uses: KnownObject[];
  /** How many steps in a row lead to it. */
  depth: number;
  isStorable: boolean;
}

/** Shared by an object and its parts, and by all that one module exports. */
export interface ObjectHistory {
  /** Where the object was made. A module has none. */
  run?: BodyRun;
  changes: TakenStep[];
}

export interface KnownObject {
  value: RecordedValue;
  history: ObjectHistory;
  /** The step that gave it. */
  source?: TakenStep;
  /** For plain data that a test made: its state after its last use, and the known objects inside it. */
  data?: { state: unknown[]; holds: KnownObject[]; isStorable: boolean };
}

export const known = new WeakMap<object, KnownObject>();

/** Tests are taken to be independent, so what one does to a shared object is nothing to the next. */
const bearsOn = (change: TakenStep, history: ObjectHistory, run: BodyRun): boolean =>
  change.run === run || change.run.isSetup || change.run === history.run;

export function noteChange(history: ObjectHistory, change: TakenStep): void {
  const { file, line } = change.step.at;
  const isRepeated = ({ run, step }: TakenStep): boolean =>
    run !== change.run && step.at.line === line && step.at.file === file;
  const kept = history.changes.filter((old) => bearsOn(old, history, change.run) && !isRepeated(old));
  history.changes = [...kept, change].slice(history.run ? -limits.steps : -MOST_MODULE_CHANGES);
}

/** A step with those that gave its objects. */
function withSources(taken: TakenStep, found = new Set<TakenStep>()): Set<TakenStep> {
  found.add(taken);
  for (const { source } of taken.uses) if (source && !found.has(source)) withSources(source, found);
  return found;
}

/** The steps that one needs, itself too: those that gave its objects and, while there is room, those that changed them. */
export function stepsBehind(taken: TakenStep): Set<TakenStep> {
  const needed = withSources(taken);
  const seen = new Set<ObjectHistory>();
  for (const { uses } of needed) {
    for (const { history } of uses) {
      if (seen.has(history)) continue;
      seen.add(history);
      for (const change of history.changes) {
        if (change.order > taken.order || !bearsOn(change, history, taken.run)) continue;
        const more = [...withSources(change)].filter((each) => !needed.has(each));
        // Better a probe without a listener, say, than none.
        if (needed.size + more.length > limits.steps * 0.75 || !more.every((each) => each.isStorable))
          continue;
        for (const each of more) needed.add(each);
      }
    }
  }
  return needed;
}
