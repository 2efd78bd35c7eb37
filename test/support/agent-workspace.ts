import { join } from 'node:path';
import type { AuthorContext } from '../../src/agents/authors/author.ts';
import { type AgentCondition, DEFAULT_CONDITION } from '../../src/agents/condition.ts';
import { openMeter } from '../../src/agents/meter.ts';
import { openTrace } from '../../src/agents/trace.ts';
import { openAgentWorkspace } from '../../src/agents/workspace/agent-workspace.ts';
import { loadCase } from '../../src/search/load-case.ts';
import { withScratch } from '../../src/workspace/cache.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { newFolder } from './cases.ts';

/** Gives `work` what an attempt at this case has, but for a verifier. */
export function withSetting<T>(
  caseFolder: string,
  condition: Partial<AgentCondition>,
  work: (setting: AuthorContext) => Promise<T>,
) {
  return withScratch(async (folders) => {
    const subject = await loadCase(caseFolder);
    const store = newFolder();
    const workspace = await openWorkspace(subject, subject.source, store, folders);
    const agentWorkspace = await openAgentWorkspace(workspace, { ...DEFAULT_CONDITION, ...condition }, () => {
      throw new Error('This test has no verifier.');
    });
    return work({
      agentWorkspace,
      trace: openTrace(join(store, 'trace.jsonl'), []),
      meter: openMeter({}),
      limits: { timeoutMs: 120_000, steps: 20, retries: 1 },
      secrets: [],
      signal: new AbortController().signal,
    });
  });
}
