import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Model } from '../../src/agents/agent.ts';
import type { AuthorContext } from '../../src/agents/authors/author.ts';
import { DEFAULT_CONDITION } from '../../src/agents/condition.ts';
import { openMeter } from '../../src/agents/meter.ts';
import { openTrace } from '../../src/agents/trace.ts';
import { newFolder } from './cases.ts';
import { startModelServer } from './model-server.ts';

/** A scripted model, whose server ends with the test. */
export async function scriptedModel(
  script: Parameters<typeof startModelServer>[0],
  more: Partial<Model> = {},
) {
  const server = await startModelServer(script);
  onTestFinished(server.close);
  const model: Model = {
    api: 'openai-compatible',
    baseUrl: server.url,
    id: 'scripted',
    maxTokens: 4000,
    contextTokens: 128_000,
    ...more,
  };
  return { ...server, model };
}

/** Enough for a gateway, with no sandbox. */
export const bareSetting = ({ web = false, limits = {}, ...more } = {}): AuthorContext => ({
  agentWorkspace: { condition: { ...DEFAULT_CONDITION, web } } as AuthorContext['agentWorkspace'],
  trace: openTrace(join(newFolder(), 'trace.jsonl'), []),
  meter: openMeter({}),
  limits: { timeoutMs: 120_000, steps: 100, retries: 0, ...limits },
  secrets: [],
  signal: new AbortController().signal,
  ...more,
});

export const exchangesOf = ({ trace }: AuthorContext) =>
  trace.events.filter((event) => event.type === 'exchange');
