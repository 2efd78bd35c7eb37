// Which test is running, and which of its steps, across awaits and timers.
import { AsyncLocalStorage } from 'node:async_hooks';
import { types } from 'node:util';
import type { ReachedFunction } from '../../../common/recording.ts';
import type { MarkDetails } from './contract.ts';
import { closeDrafts } from './drafts.ts';
import type { BodyRun } from './known.ts';
import { stateOf } from './objects.ts';

const MOST_FUNCTIONS = 20;
const MOST_NOTES = 200;
const MOST_TEXTS = 40;
const LONGEST_TEXT = 2000;
const LONGEST_TITLE = 500;

export interface HookContext {
  run: BodyRun;
  /** While a step is under way: what it has reached, and how many more notes are taken in full. */
  step?: { reached: ReachedFunction[]; notesLeft: number };
}

export const contexts = new AsyncLocalStorage<HookContext>();
const TOP_LEVEL: BodyRun = { isSetup: true };
const { then } = Promise.prototype;
let lastTitle = '';

export const currentRun = (): BodyRun => contexts.getStore()?.run ?? TOP_LEVEL;

export function whenSettled(
  promise: unknown,
  kept: (value: unknown) => void,
  broken: (error: unknown) => void,
): void {
  then.call(promise, kept, broken);
}

export function noteTitle(title: unknown): void {
  lastTitle = typeof title === 'string' ? title : '';
}

/** The body of a test, a group or a setup, as its runner sees it, but run in a context of its own. */
export function watchBody(body: unknown, role: MarkDetails['body']): unknown {
  const titles = [currentRun().name, role === 'setup' ? '' : lastTitle];
  const name = titles.filter(Boolean).join(' > ').slice(0, LONGEST_TITLE) || undefined;
  lastTitle = '';
  if (typeof body !== 'function') return body;
  return new Proxy(body, {
    // Runners read a body's parameters from its text.
    get: (_, key) => (key === 'toString' ? () => body.toString() : Reflect.get(body, key)),
    apply(_, receiver, args) {
      const run = { name, isSetup: role !== 'test' };
      const end = (): void => closeDrafts(run);
      let result: unknown;
      try {
        result = contexts.run({ run }, () => Reflect.apply(body, receiver, args));
        return result;
      } finally {
        if (types.isPromise(result)) whenSettled(result, end, end);
        else end();
      }
    },
  });
}

export function noteReached(args: ArrayLike<unknown>, file: string, name: string): void {
  const step = contexts.getStore()?.step;
  if (!step) return;
  let entry = step.reached.find((each) => each.name === name && each.file === file);
  if (entry ? step.notesLeft-- <= 0 : step.reached.length >= MOST_FUNCTIONS) return;
  if (!entry) {
    entry = { file, name, texts: [] };
    step.reached.push(entry);
  }
  const { texts } = entry;
  for (const part of stateOf(Array.from(args), MOST_TEXTS * 2)) {
    const text = typeof part === 'string' ? part.slice(0, LONGEST_TEXT) : '';
    if (text && texts.length < MOST_TEXTS && !texts.includes(text)) texts.push(text);
  }
}

export const stepContext = (run: BodyRun, reached: ReachedFunction[]): HookContext => ({
  run,
  step: { reached, notesLeft: MOST_NOTES },
});
