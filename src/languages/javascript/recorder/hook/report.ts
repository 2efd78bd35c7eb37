import { createHash } from 'node:crypto';
import { mkdirSync, openSync, writeSync } from 'node:fs';
import { threadId } from 'node:worker_threads';
import type { RecordedStep, RecordedValue } from '../../../common/recording.ts';
import { SAME_OBJECT } from './contract.ts';
import { isOwnTest, job, limits } from './job.ts';
import type { TakenStep } from './known.ts';

// Taken now: tests replace them.
const [makeFolder, open, write, stringify] = [mkdirSync, openSync, writeSync, JSON.stringify];
const path = `${job.reports}/${process.pid}-${threadId}-${Date.now()}.jsonl`;
const written = new Set<string>();
let [descriptor, bytes, count] = [-1, 0, 0];

/** Half of the bytes are kept for the patch's own tests, which may run last. */
export const hasRoomFor = (file: string): boolean =>
  isOwnTest(file) ? bytes < limits.reportBytes : count < limits.recordings && bytes < limits.reportBytes / 2;

function usedTwice(steps: RecordedStep[]): Set<RecordedValue> {
  const [seen, twice] = [new Set<RecordedValue>(), new Set<RecordedValue>()];
  const visit = (value: RecordedValue): void => {
    if (value.kind !== 'list' && value.kind !== 'mapping') return;
    if (seen.has(value)) return void twice.add(value);
    seen.add(value);
    (value.kind === 'list' ? value.items : value.entries.flat()).forEach(visit);
  };
  for (const { target, args } of steps) [target, ...args].forEach(visit);
  return twice;
}

/** Numbers the results from the first of these steps, and gives a step to each object that is used twice. */
function standingAlone(taken: TakenStep[]): RecordedStep[] {
  const twice = usedTwice(taken.map(({ step }) => step));
  const places = new Map<number | RecordedValue, number>();
  const steps: RecordedStep[] = [];
  const place = (value: RecordedValue, at: RecordedStep['at']): RecordedValue => {
    const step = places.get(value.kind === 'result' ? value.step : value);
    if (step !== undefined) return { kind: 'result', step };
    if (value.kind === 'result') return { kind: 'unstorable', type: 'result of too many steps' };
    let copy = value;
    if (value.kind === 'list') copy = { ...value, items: value.items.map((item) => place(item, at)) };
    if (value.kind === 'mapping')
      copy = { ...value, entries: value.entries.map(([key, item]) => [place(key, at), place(item, at)]) };
    if (!twice.has(value)) return copy;
    places.set(value, steps.push({ action: 'call', target: SAME_OBJECT, args: [copy], at, reached: [] }) - 1);
    return place(value, at);
  };
  for (const { order, step } of taken) {
    const [target, args] = [place(step.target, step.at), step.args.map((value) => place(value, step.at))];
    places.set(order, steps.push({ ...step, target, args }) - 1);
  }
  return steps;
}

/** Writes the recording of a step that reached changed code. Tells whether it was a new one. */
export function writeRecording({ run, step }: TakenStep, taken: Set<TakenStep>): boolean {
  const steps = standingAlone([...taken].sort((one, other) => one.order - other.order));
  if (steps.length > limits.steps || !hasRoomFor(step.at.file)) return false;
  const isOwn = isOwnTest(step.at.file);
  const uses = steps.map(({ action, target, member, args }) => [action, target, member, args]);
  const key = createHash('sha256')
    .update(stringify([isOwn, uses]))
    .digest('base64');
  if (written.has(key)) return false;
  const line = Buffer.from(`${stringify({ test: run.name, steps })}\n`);
  if (bytes + line.length > limits.reportBytes) return false;
  if (descriptor < 0) {
    makeFolder(job.reports, { recursive: true });
    descriptor = open(path, 'a');
  }
  write(descriptor, line);
  written.add(key);
  bytes += line.length;
  count += Number(!isOwn);
  return true;
}
