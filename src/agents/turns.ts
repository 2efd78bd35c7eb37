import type { TreeEdit } from '../workspace/lay.ts';
import type { AttemptFailure, AuthorContext, AuthorResult } from './authors/author.ts';
import type { Participant, Participants } from './authors/authors.ts';
import { uselessTest } from './prompts/objections.ts';
import { type Asking, type TaskBriefing, writePrompt } from './prompts/prompt.ts';
import { type ModelTest, runModelTest, type TestRun } from './workspace/model-test.ts';

export const TRIES_AT_A_TEST = 2;

/** A test that showed the flaw on the base. */
export interface KeptTest extends ModelTest {
  author: string;
}

/** An attempt that is under way. */
export interface AttemptState extends AuthorContext, Participants {
  briefing: TaskBriefing;
  tests: KeptTest[];
  /** By the hashes of the test and of the patch. */
  runs: Map<string, TestRun>;
}

/** Ends an attempt with no patch. */
export class Ended extends Error {
  override readonly name = 'Ended';
  readonly failure: AttemptFailure;

  constructor(failure: AttemptFailure) {
    super(failure.reason);
    this.failure = failure;
  }
}

/** Sends one prompt. A fault of the service ends the attempt, so that no earlier patch is graded in place of this one. */
export async function takeTurn(
  state: AttemptState,
  participant: Participant,
  asking: Asking,
): Promise<AuthorResult> {
  const { agentWorkspace, briefing, trace, signal } = state;
  const text = writePrompt(agentWorkspace, briefing, { ...asking, replier: participant.replier });
  trace.add({ type: 'prompt', want: asking.want, to: participant.name, text });
  const handed = await participant.author(text, state);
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

/** Asks for a test that shows the flaw on the base. One that does not goes back once, with its output. */
export async function askForTest(
  state: AttemptState,
  participant: Participant,
  more: string[] = [],
): Promise<{ test: KeptTest; onBase: TestRun } | AttemptFailure> {
  let last: string[] = [];
  for (let tries = 1; ; tries++) {
    const { test, failure } = await takeTurn(state, participant, { want: 'test', more: [...more, ...last] });
    if (!test) return failure ?? { status: 'no-patch', reason: 'No test was handed in.' };
    const onBase = await tryTest(state, test, 'base');
    if (onBase.result === 'shows') return { test: { ...test, author: participant.name }, onBase };
    const fault = onBase.result === 'safe' ? 'shows no flaw' : 'does not run';
    if (tries === TRIES_AT_A_TEST) return { status: 'no-patch', reason: `The test ${fault} on the base.` };
    last = [uselessTest(test, onBase)];
  }
}
