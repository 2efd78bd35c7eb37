import { compact } from 'es-toolkit/array';
import type { Lead } from '../verdict/verdict.ts';
import { sha256 } from '../workspace/cache.ts';
import type { AuthorContext } from './authors/author.ts';
import type { Participants } from './authors/authors.ts';
import { isFailure } from './failure.ts';
import { lastPatch, patchToAttack, testObjection, verdictObjection } from './prompts/objections.ts';
import type { TaskBriefing } from './prompts/prompt.ts';
import type { StrategyActions } from './strategies/strategies.ts';
import { askForTest, Ended, takeTurn, tryTest } from './turns.ts';
import type { ModelTest, TestRun } from './workspace/model-test.ts';

/** A test that showed the flaw on the base. */
export interface KeptTest extends ModelTest {
  author: string;
}

export interface AttemptActions extends StrategyActions {
  tests: KeptTest[];
  /** For each kept test that gets past this patch. */
  leadsOn(patch: Uint8Array): Promise<Lead[]>;
}

/** The name under which a kept test is stored. */
export const testName = ({ file }: ModelTest, index: number): string => `model-written-${index + 1}-${file}`;

export function openActions(
  context: AuthorContext,
  briefing: TaskBriefing,
  { agent, own, attackers }: Participants,
): AttemptActions {
  const { agentWorkspace } = context;
  const tests: KeptTest[] = [];
  const runs = new Map<string, TestRun>();
  const runOn = async (patch: Uint8Array, test: KeptTest): Promise<TestRun> => {
    const key = `${tests.indexOf(test)} ${sha256(patch)}`;
    const run = runs.get(key) ?? (await tryTest(context, test, `patch ${sha256(patch).slice(0, 12)}`, patch));
    runs.set(key, run);
    return run;
  };
  const askForPatch = (...more: (string | undefined)[]) =>
    takeTurn(context, briefing, own, { want: 'patch', more: compact(more) });

  return {
    tries: agent.tries,
    weakness: briefing.weakness,
    own,
    attackers,
    tests,

    async patch(advice) {
      const { patch, failure } = await askForPatch(advice);
      if (patch) return patch;
      const reason = own.replier ? 'The reply holds no diff.' : 'The agent changed nothing.';
      throw new Ended(failure ?? { status: 'no-patch', reason });
    },
    async revise(last, objection, advice) {
      const { patch } = await askForPatch(advice, lastPatch(last, objection));
      return patch && sha256(patch) !== sha256(last) ? patch : undefined;
    },
    async attack(patch, by, advice) {
      const more = compact([advice, patchToAttack(patch)]);
      const found = await askForTest(context, briefing, by, more);
      if (!isFailure(found) && !tests.some(({ text }) => text === found.test.text))
        tests.push({ ...found.test, author: by.name });
    },
    async testsAgainst(patch) {
      const objections: string[] = [];
      for (const test of tests) {
        const run = await runOn(patch, test);
        if (run.isUnbuilt) return testObjection(test, run);
        if (run.result === 'shows') objections.push(testObjection(test, run));
      }
      return objections.join('\n\n') || undefined;
    },
    async findingsAgainst(patch) {
      const verdict = await agentWorkspace.verify(patch, 'visible');
      const fault = verdict.gaps.find(({ blame }) => blame === 'infrastructure');
      const objection = verdictObjection(verdict, agentWorkspace);
      if (fault && !objection) throw new Ended({ status: 'infrastructure', reason: fault.summary });
      return objection;
    },
    async leadsOn(patch) {
      const leads: Lead[] = [];
      for (const [index, test] of tests.entries()) {
        if ((await runOn(patch, test)).result !== 'shows') continue;
        const summary = `A test that a model wrote (${test.author}) shows the flaw on the base, and still does with the patch. No detector or person has confirmed it.`;
        leads.push({ kind: 'model-test', summary, file: testName(test, index) });
      }
      return leads;
    },
  };
}
