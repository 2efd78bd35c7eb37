// A recording waits a while, for the steps by which its test looks at what the call did.
import { quietly } from './job.ts';
import { type BodyRun, type ObjectHistory, stepsBehind, type TakenStep } from './known.ts';
import { writeRecording } from './report.ts';

const MOST_DRAFTS = 20;
const MOST_LATER_STEPS = 8;
const WAIT_MS = 100;
/** A line that takes this many steps with nothing new is a loop that measures time. It is left alone for that test. */
const MOST_IDLE_STEPS = 3000;

interface RecordingDraft {
  reaching: TakenStep;
  steps: Set<TakenStep>;
  /** Of the objects that these steps gave or changed. */
  histories: Set<ObjectHistory>;
  later: TakenStep[];
}

// Taken now: tests fake the clock.
const startTimer = setTimeout;
const idleSteps = new Map<string, { run: BodyRun; count: number }>();
let drafts: RecordingDraft[] = [];
let timer: NodeJS.Timeout | undefined;

export const hasDrafts = (): boolean => drafts.length > 0;

/** Counts one more step of a line, and tells whether it is still worth taking down. */
export function isWorthTaking({ file, line }: TakenStep['step']['at'], run: BodyRun): boolean {
  const earlier = idleSteps.get(`${line} ${file}`);
  if (earlier?.run === run) return ++earlier.count <= MOST_IDLE_STEPS;
  idleSteps.set(`${line} ${file}`, { run, count: 1 });
  return true;
}

function close({ reaching, steps }: RecordingDraft): void {
  if (!quietly(() => writeRecording(reaching, steps))) return;
  for (const { step } of steps) idleSteps.delete(`${step.at.line} ${step.at.file}`);
}

/** Writes those of one test, or all. */
export function closeDrafts(run?: BodyRun): void {
  const isDue = ({ reaching }: RecordingDraft): boolean => !run || reaching.run === run;
  drafts.filter(isDue).forEach(close);
  drafts = drafts.filter((draft) => !isDue(draft));
}

export function openDraft(reaching: TakenStep, histories: ObjectHistory[]): void {
  drafts.push({ reaching, steps: stepsBehind(reaching), histories: new Set(histories), later: [] });
  drafts.splice(0, drafts.length - MOST_DRAFTS).forEach(close);
  // A runner may kill its worker with no warning.
  timer ??= startTimer(() => closeDrafts(), WAIT_MS).unref();
  timer.refresh();
}

const isSameRead = ({ step: one }: TakenStep, { step: other }: TakenStep): boolean =>
  one.action === 'get' &&
  other.action === 'get' &&
  one.target === other.target &&
  one.member === other.member;

/** Adds a step that reached no changed code to the recordings whose objects it uses. */
export function extendDrafts(taken: TakenStep, histories: ObjectHistory[]): void {
  for (const draft of drafts) {
    if (draft.reaching.run !== taken.run || draft.later.length >= MOST_LATER_STEPS) continue;
    if (!taken.uses.some(({ history }) => draft.histories.has(history))) continue;
    if (draft.later.some((earlier) => isSameRead(earlier, taken))) continue;
    const more = [...stepsBehind(taken)].filter((each) => !draft.steps.has(each));
    const fits = more.every(({ isStorable, step }) => isStorable && step.reached.length === 0);
    if (!fits || draft.later.length + more.length > MOST_LATER_STEPS) continue;
    for (const each of more) draft.steps.add(each);
    for (const history of histories) draft.histories.add(history);
    draft.later.push(...more);
  }
}

process.on('exit', () => closeDrafts());
