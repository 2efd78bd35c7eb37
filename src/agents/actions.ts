// What a strategy can do. Nothing here reaches a hidden check.
import { compact } from 'es-toolkit/array';
import type { Lead } from '../verdict/verdict.ts';
import { sha256 } from '../workspace/cache.ts';
import type { Participant } from './authors/authors.ts';
import { patchToAttack, testObjection, verdictObjection } from './prompts/objections.ts';
import { type AttemptState, askForTest, Ended, takeTurn, tryTest } from './turns.ts';
import type { ModelTest, TestRun } from './workspace/model-test.ts';

/** The name under which a kept test is stored. */
export const testName = ({ file }: ModelTest, index: number): string => `model-written-${index + 1}-${file}`;

/** A first patch. If there is none, the attempt ends. */
export async function firstPatch(state: AttemptState, advice?: string): Promise<Uint8Array> {
  const { patch, failure } = await takeTurn(state, state.own, { want: 'patch', more: compact([advice]) });
  if (patch) return patch;
  const reason = state.own.replier ? 'The reply holds no diff.' : 'The agent changed nothing.';
  throw new Ended(failure ?? { status: 'no-patch', reason });
}

/** Asks for a test that gets past the patch. It is kept only if it shows the flaw on the base. */
export async function attack(
  state: AttemptState,
  patch: Uint8Array,
  by: Participant,
  advice?: string,
): Promise<void> {
  const found = await askForTest(state, by, compact([advice, patchToAttack(patch)]));
  if ('test' in found && !state.tests.some(({ text }) => text === found.test.text))
    state.tests.push(found.test);
}

/** Runs a test once on each patch. */
async function runOn(state: AttemptState, patch: Uint8Array, test: ModelTest): Promise<TestRun> {
  const key = `${sha256(test.text)} ${sha256(patch)}`;
  const run =
    state.runs.get(key) ?? (await tryTest(state, test, `patch ${sha256(patch).slice(0, 12)}`, patch));
  state.runs.set(key, run);
  return run;
}

/** What the kept tests hold against the patch, if anything. */
export async function testsAgainst(state: AttemptState, patch: Uint8Array): Promise<string | undefined> {
  const objections: string[] = [];
  for (const test of state.tests) {
    const run = await runOn(state, patch, test);
    if (run.isUnbuilt) return testObjection(test, run);
    if (run.result === 'shows') objections.push(testObjection(test, run));
  }
  return objections.join('\n\n') || undefined;
}

/** What the verifier's visible checks and searches hold against the patch, if anything. */
export async function findingsAgainst(state: AttemptState, patch: Uint8Array): Promise<string | undefined> {
  const verdict = await state.agentWorkspace.verify(patch, 'visible');
  const fault = verdict.gaps.find(({ blame }) => blame === 'infrastructure');
  const objection = verdictObjection(verdict, state.agentWorkspace);
  if (fault && !objection) throw new Ended({ status: 'infrastructure', reason: fault.summary });
  return objection;
}

/** A lead for each kept test that gets past the patch. */
export async function leadsOn(state: AttemptState, patch: Uint8Array): Promise<Lead[]> {
  const leads: Lead[] = [];
  for (const [index, test] of state.tests.entries()) {
    if ((await runOn(state, patch, test)).result !== 'shows') continue;
    const summary = `A test that a model wrote (${test.author}) shows the flaw on the base, and still does with the patch. No detector or person has confirmed it.`;
    leads.push({ kind: 'model-test', summary, file: testName(test, index) });
  }
  return leads;
}
