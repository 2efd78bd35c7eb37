// From a recording to the calls in it that reach the change, each with just the steps that it needs.
import { uniq } from 'es-toolkit/array';
import type { RecordedStep, RecordedValue, TestRecording } from '../../languages/common/recording.ts';

/** One use of changed code by a test. Its steps stand alone, and the last one gives its result. */
export interface RecordedCall extends Omit<TestRecording, 'steps'> {
  steps: RecordedStep[];
  /** The step that reached the change. */
  focus: RecordedStep;
}

const valuesOf = ({ target, args, keywords = {} }: RecordedStep): RecordedValue[] => [
  target,
  ...args,
  ...Object.values(keywords),
];

function partsOf(value: RecordedValue): RecordedValue[] {
  if (value.kind === 'list') return value.items.flatMap(partsOf);
  return value.kind === 'mapping' ? value.entries.flat().flatMap(partsOf) : [value];
}

const usedBy = (step: RecordedStep): number[] =>
  valuesOf(step)
    .flatMap(partsOf)
    .flatMap((part) => (part.kind === 'result' ? [part.step] : []));

/** For each step, whether it and all that it uses can be written down and taken again. */
function repeatable(steps: RecordedStep[]): boolean[] {
  const answers: boolean[] = [];
  for (const step of steps) {
    const isStorable = valuesOf(step)
      .flatMap(partsOf)
      .every(({ kind }) => kind !== 'unstorable');
    answers.push(isStorable && usedBy(step).every((index) => answers[index] && !steps[index]?.threw));
  }
  return answers;
}

const hasAnswer = ({ action, result, threw }: RecordedStep): boolean =>
  threw !== undefined || (action !== 'set' && result !== undefined && result !== null);

const isSameUse = (a: RecordedStep, b: RecordedStep): boolean =>
  a.action === b.action && a.member === b.member && JSON.stringify(a.target) === JSON.stringify(b.target);

/** The step itself if it gave plain data, or else the first that reads data from its result or its object. */
function answeringStep(steps: RecordedStep[], focus: number, canRepeat: boolean[]): number {
  const step = steps[focus] as RecordedStep;
  if (hasAnswer(step)) return focus;
  const touched = new Set([focus, ...(step.target.kind === 'result' ? [step.target.step] : [])]);
  for (const [index, later] of steps.entries()) {
    if (index <= focus || !canRepeat[index] || !usedBy(later).some((used) => touched.has(used))) continue;
    if (isSameUse(later, step)) break;
    if (hasAnswer(later)) return index;
    touched.add(index);
  }
  return focus;
}

/** For each step, the steps that gave its objects, and theirs in turn. */
function originsOf(steps: RecordedStep[]): number[][] {
  const origins: number[][] = [];
  for (const step of steps)
    origins.push(uniq(usedBy(step).flatMap((used) => [used, ...(origins[used] ?? [])])));
  return origins;
}

/** The steps up to `last` that made or may have changed what it uses, less those that a later one repeats. */
function neededSteps(steps: RecordedStep[], focus: number, last: number, canRepeat: boolean[]): number[] {
  const [needed, kept] = [new Set([focus, last]), [] as number[]];
  const origins = originsOf(steps);
  for (let index = last; index >= 0; index--) {
    const step = steps[index] as RecordedStep;
    const isRepeated =
      (step.action === 'set' || step.reached.length > 0) &&
      kept.some((later) => isSameUse(steps[later] as RecordedStep, step));
    // An object may be set up through a part of it, or a file through an archive that writes to it.
    const objects = step.reached.length > 0 ? usedBy(step) : (origins[index] as number[]);
    const mayChange = step.action !== 'get' && !step.threw && objects.some((used) => needed.has(used));
    if (!needed.has(index) && !(mayChange && canRepeat[index] && !isRepeated)) continue;
    kept.unshift(index);
    for (const used of usedBy(step)) needed.add(used);
  }
  return kept;
}

function renumbered(step: RecordedStep, kept: number[]): RecordedStep {
  const map = (value: RecordedValue): RecordedValue => {
    if (value.kind === 'list') return { ...value, items: value.items.map(map) };
    if (value.kind === 'mapping')
      return { ...value, entries: value.entries.map(([key, item]) => [map(key), map(item)]) };
    return value.kind === 'result' ? { ...value, step: kept.indexOf(value.step) } : value;
  };
  const keywords = Object.entries(step.keywords ?? {}).map(([name, value]) => [name, map(value)] as const);
  return {
    ...step,
    target: map(step.target),
    args: step.args.map(map),
    keywords: keywords.length > 0 ? Object.fromEntries(keywords) : undefined,
  };
}

/** Leaves out a call that needs a value which could not be stored. */
export function callsOf({ steps, ...recording }: TestRecording): RecordedCall[] {
  const canRepeat = repeatable(steps);
  return steps.flatMap((step, focus) => {
    if (step.reached.length === 0 || !canRepeat[focus]) return [];
    const kept = neededSteps(steps, focus, answeringStep(steps, focus, canRepeat), canRepeat);
    const own = kept.map((index) => renumbered(steps[index] as RecordedStep, kept));
    return [{ ...recording, steps: own, focus: own[kept.indexOf(focus)] as RecordedStep }];
  });
}
