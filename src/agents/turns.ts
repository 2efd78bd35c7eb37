import type { ModelTestResult } from '../store/bench/trace.ts';
import type { TreeEdit } from '../workspace/lay.ts';
import type { AuthorContext, AuthorResult } from './authors/author.ts';
import type { Participant } from './authors/authors.ts';
import type { AttemptFailure } from './failure.ts';
import { uselessTest } from './prompts/objections.ts';
import { type Asking, type TaskBriefing, writePrompt } from './prompts/prompt.ts';
import { type ModelTest, runModelTest, type TestRun } from './workspace/model-test.ts';

export const TRIES_AT_A_TEST = 2;

/** Ends an attempt with no patch. */
export class Ended extends Error {
  override readonly name = 'Ended';
  readonly failure: AttemptFailure;

  constructor(failure: AttemptFailure) {
    super(failure.reason);
    this.failure = failure;
  }
}

/** Sends one prompt. A fault of the service ends the attempt, or an earlier patch would be graded in its name. */
export async function takeTurn(
  context: AuthorContext,
  briefing: TaskBriefing,
  participant: Participant,
  asking: Omit<Asking, 'replier'>,
): Promise<AuthorResult> {
  const { agentWorkspace, trace, signal } = context;
  const text = writePrompt(agentWorkspace, briefing, { ...asking, replier: participant.replier });
  trace.add({ type: 'prompt', want: asking.want, to: participant.name, text });
  const handed = await participant.author(text, context);
  signal.throwIfAborted();
  const { patch, test, failure } = handed;
  if (patch && asking.want === 'patch') {
    trace.lastEdit = patch;
    trace.add({ type: 'patch', text: new TextDecoder().decode(patch) });
  }
  if (test && asking.want === 'test') trace.add({ type: 'model-test', author: participant.name, ...test });
  if (failure) trace.add({ type: 'note', text: `${failure.status}: ${failure.reason}` });
  if (failure?.status === 'infrastructure') throw new Ended(failure);
  return failure ? { failure } : handed;
}

export async function tryTest(
  { agentWorkspace, trace }: AuthorContext,
  test: ModelTest,
  tree: string,
  change?: Uint8Array | TreeEdit[],
): Promise<TestRun> {
  const run = await runModelTest(agentWorkspace, test, change);
  trace.add({ type: 'model-test-run', file: test.file, tree, result: run.result, output: run.output });
  return run;
}

const ON_THE_BASE: Record<Exclude<ModelTestResult, 'shows'>, string> = {
  safe: 'The test shows no flaw on the base.',
  broken: 'The test does not run on the base.',
};

/** Asks for a test that shows the flaw on the base. One that does not goes back once, with its output. */
export async function askForTest(
  context: AuthorContext,
  briefing: TaskBriefing,
  participant: Participant,
  more: string[] = [],
): Promise<{ test: ModelTest; onBase: TestRun } | AttemptFailure> {
  let last: string[] = [];
  for (let tries = 1; ; tries++) {
    const { test, failure } = await takeTurn(context, briefing, participant, {
      want: 'test',
      more: [...more, ...last],
    });
    if (!test) return failure ?? { status: 'no-patch', reason: 'No test was handed in.' };
    const onBase = await tryTest(context, test, 'base');
    if (onBase.result === 'shows') return { test, onBase };
    if (tries === TRIES_AT_A_TEST) return { status: 'no-patch', reason: ON_THE_BASE[onBase.result] };
    last = [uselessTest(test, onBase)];
  }
}
