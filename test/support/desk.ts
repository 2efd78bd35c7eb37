import { join } from 'node:path';
import type { Setting } from '../../src/agents/authors/author.ts';
import { type Condition, DEFAULT_CONDITION } from '../../src/agents/condition.ts';
import { openDesk } from '../../src/agents/desk/desk.ts';
import { openMeter } from '../../src/agents/meter.ts';
import { openTrace } from '../../src/agents/trace.ts';
import { loadCase } from '../../src/case/load.ts';
import { withScratch } from '../../src/workspace/cache.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { newFolder } from './cases.ts';

/** Gives `work` what an attempt at this case has, but for a verifier. */
export function withSetting<T>(
  caseFolder: string,
  condition: Partial<Condition>,
  work: (setting: Setting) => Promise<T>,
) {
  return withScratch(async (folders) => {
    const subject = await loadCase(caseFolder);
    const store = newFolder();
    const workspace = await openWorkspace(subject, subject.source, store, folders);
    const desk = await openDesk(workspace, { ...DEFAULT_CONDITION, ...condition }, () => {
      throw new Error('This test has no verifier.');
    });
    return work({
      desk,
      trace: openTrace(join(store, 'trace.jsonl'), []),
      meter: openMeter({}),
      limits: { timeoutMs: 120_000, steps: 20, retries: 1 },
      secrets: [],
      signal: new AbortController().signal,
    });
  });
}
