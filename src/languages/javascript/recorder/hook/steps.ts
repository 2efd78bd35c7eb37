// Takes one step for a test, and notes what it was given, what it gave and what it changed.
import { types } from 'node:util';
import type { CallStep } from '../../../common/recording.ts';
import { describeError } from '../../worker/plain.ts';
import { MOST_VALUES, ValueCapture } from './capture.ts';
import { contexts, currentRun, stepContext, whenSettled } from './context.ts';
import { CALLBACK } from './contract.ts';
import { extendDrafts, hasDrafts, openDraft } from './drafts.ts';
import { limits, quietly } from './job.ts';
import { type KnownObject, known, noteChange, type ObjectHistory, type TakenStep } from './known.ts';
import { noteExport } from './modules.ts';
import { builtInName, isNative, isObject, isSameState, plainResult, stateOf } from './objects.ts';

/** How much of a result's state is compared before and after a step. */
const WATCHED_VALUES = 100;

export interface ProjectUse extends Pick<CallStep, 'action' | 'member'> {
  target: object;
  args: unknown[];
  at: TakenStep['step']['at'];
}

interface WatchedObject {
  object: object;
  found: KnownObject;
  before: unknown[];
}

type StepEnding = { value: unknown } | { error: unknown };

/** The function literals that take an error first. */
export const callbacks = new WeakSet<object>();
let stepsTaken = 0;

const stateNow = (object: object, { data }: KnownObject): unknown[] =>
  stateOf(object, data ? MOST_VALUES : WATCHED_VALUES);

function begin({ action, member, target, args, at }: ProjectUse): [TakenStep, WatchedObject[]] | undefined {
  if (args.length > limits.items) return undefined;
  const run = currentRun();
  const capture = new ValueCapture(run);
  const takesCallback = action === 'call' && callbacks.has(args.at(-1) as object);
  const values = {
    target: capture.argument(target),
    args: args.map((value, at) =>
      takesCallback && at === args.length - 1 ? CALLBACK : capture.argument(value),
    ),
  };
  const depth = 1 + Math.max(0, ...capture.uses.map(({ source }) => source?.depth ?? 0));
  // A chain that no recording can hold is cut, or it would stay in memory.
  const uses = depth > limits.steps ? [] : capture.uses;
  const step = { action, member, ...values, at, reached: [] };
  const taken = { order: stepsTaken++, step, run, uses, depth, isStorable: capture.isStorable };
  const watched = (action === 'get' ? [] : [target, ...args]).filter(isObject).flatMap((object) => {
    const found = known.get(object);
    return found?.history.run
      ? [{ object, found, before: found.data?.state ?? stateNow(object, found) }]
      : [];
  });
  return [taken, watched];
}

/** The histories of the objects that a step has changed, as far as one can tell from outside. */
function changedBy(
  { step }: TakenStep,
  watched: WatchedObject[],
  target: object,
  ending: StepEnding,
): ObjectHistory[] {
  const changed = watched.flatMap(({ object, found, before }) => {
    const state = stateNow(object, found);
    if (found.data) found.data.state = state;
    return isSameState(before, state) ? [] : [found.history];
  });
  if ('error' in ending) return [];
  const own = known.get(target)?.history;
  if (!own || step.action === 'get' || step.action === 'construct') return changed;
  // State may be private. A call that answers nothing, or its own object, was made for its effect.
  const isForEffect = ending.value === undefined || ending.value === target;
  const changesOwn = own.run
    ? isForEffect || typeof ending.value === 'number'
    : isForEffect && changed.length === 0 && step.reached.length === 0;
  return [...new Set(changesOwn ? [own, ...changed] : changed)];
}

/** Makes a step's result known, and gives its history. */
function noteResult(
  taken: TakenStep,
  target: object,
  result: unknown,
  changed: ObjectHistory[],
): ObjectHistory[] {
  const { step, run, order } = taken;
  const owner = known.get(target);
  if (!isObject(result) || builtInName(result) || (step.action === 'get' && isNative(result))) return [];
  if (step.action === 'get' && owner?.value.kind === 'import' && step.reached.length === 0) {
    noteExport(result, { ...owner.value, names: [...owner.value.names, step.member ?? ''] }, owner.history);
  } else if (!known.has(result)) {
    const isPart = owner?.history.run && (step.action === 'get' || changed.includes(owner.history));
    const history = isPart ? owner.history : { run, changes: [] };
    known.set(result, { value: { kind: 'result', step: order }, history, source: taken });
  }
  const history = known.get(result)?.history;
  return history ? [history] : [];
}

function finish(taken: TakenStep, watched: WatchedObject[], target: object, ending: StepEnding): void {
  const { step } = taken;
  const changed = changedBy(taken, watched, target, ending);
  const given = 'value' in ending ? noteResult(taken, target, ending.value, changed) : [];
  const isReaching = step.reached.length > 0;
  if (isReaching || hasDrafts()) {
    if ('error' in ending) step.threw = describeError(ending.error);
    else step.result = plainResult(ending.value);
    // A test looks for an effect in the data that it handed over, even where there is none.
    const handed = watched.flatMap(({ found }) => (found.data ? [found.history] : []));
    const histories = [...changed, ...given, ...handed].filter(({ run }) => run);
    (isReaching ? openDraft : extendDrafts)(taken, histories);
  }
  for (const history of changed) noteChange(history, taken);
}

/** Does what the test asked for, by `perform`, with the same result or error. */
export function takeStep(use: ProjectUse, perform: (args: unknown[]) => unknown): unknown {
  const begun = quietly(() => begin(use));
  if (!begun) return perform(use.args);
  const [taken, watched] = begun;
  const { step } = taken;
  const context = stepContext(taken.run, step.reached);
  const end = (ending: StepEnding, isAwaited?: true): void => {
    if (!context.step) return;
    context.step = undefined;
    step.isAwaited = isAwaited;
    // With no prototype, no test's pollution can pass for an ending.
    quietly(() => finish(taken, watched, use.target, Object.setPrototypeOf(ending, null)));
  };

  const args = [...use.args];
  const callback = step.args.at(-1) === CALLBACK && (args.pop() as () => unknown);
  if (callback) {
    const apply = (_: unknown, receiver: unknown, answer: unknown[]): unknown => {
      end(answer[0] ? { error: answer[0] } : { value: answer[1] }, true);
      return Reflect.apply(callback, receiver, answer);
    };
    args.push(new Proxy(callback, { apply }));
  }
  try {
    const value = contexts.run(context, perform, args);
    if (types.isPromise(value))
      quietly(() =>
        whenSettled(
          value,
          (value) => end({ value }, true),
          (error) => end({ error }, true),
        ),
      );
    else if (!callback) end({ value });
    return value;
  } catch (error) {
    end({ error }, callback ? true : undefined);
    throw error;
  }
}
