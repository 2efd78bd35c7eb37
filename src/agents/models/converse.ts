import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { type LanguageModel, stepCountIs, streamText, type ToolSet } from 'ai';
import type { Model } from '../agent.ts';
import type { AttemptFailure, AuthorContext } from '../authors/author.ts';
import { openGateway } from '../gateway/gateway.ts';

const GATEWAY = 'http://gateway';

export interface LastReply {
  /** The last reply's. */
  text: string;
  failure?: AttemptFailure;
}

function languageModel({ api, id }: Model, send: typeof fetch): LanguageModel {
  // With no key given, the SDK would look for one in the environment. The gateway adds the real one.
  return api === 'anthropic'
    ? createAnthropic({ baseURL: GATEWAY, apiKey: 'unused', fetch: send })(id)
    : createOpenAICompatible({ baseURL: GATEWAY, name: 'gateway', fetch: send })(id);
}

/**
 * Prompts a model through a gateway of its own, and runs the tools that it calls, for at most `limits.steps` replies.
 * Rejects when `context.signal` aborts, and at the spending cap.
 */
export async function converse(
  model: Model,
  context: AuthorContext,
  request: { prompt: string; system?: string; tools?: ToolSet },
): Promise<LastReply> {
  // The SDK has no switch but this for its warnings, which would land amid a command's output.
  globalThis.AI_SDK_LOG_WARNINGS = false;
  const gateway = openGateway(model, context, 'ours');
  let sending: Promise<Response> | undefined;
  let isUnread = false;
  let text = '';
  const reply = streamText({
    ...request,
    model: languageModel(model, (url, init) => {
      sending = gateway.send(new Request(url, init));
      return sending;
    }),
    maxOutputTokens: model.maxTokens,
    maxRetries: 0,
    stopWhen: [stepCountIs(context.limits.steps), () => gateway.failure() !== undefined],
    onError: () => {},
  });
  for await (const part of reply.fullStream) {
    if (part.type === 'start-step') text = '';
    if (part.type === 'text-delta') text += part.text;
    if (part.type === 'error') isUnread = true;
  }
  // The SDK turns a rejection into a part of its stream.
  await sending;
  context.signal.throwIfAborted();
  const unread: AttemptFailure = {
    status: 'infrastructure',
    reason: "The service's reply is not in its protocol.",
  };
  return { text, failure: gateway.failure() ?? (isUnread ? unread : undefined) };
}

/** One prompt and its reply. Rejects when `context.signal` aborts, and at the spending cap. */
export async function ask(model: Model, prompt: string, context: AuthorContext): Promise<LastReply> {
  const { timeoutMs } = context.limits;
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), timeoutMs);
  try {
    const signal = AbortSignal.any([context.signal, late.signal]);
    // With no tools, a call of one would only be answered with an error.
    return await converse(model, { ...context, limits: { ...context.limits, steps: 1 }, signal }, { prompt });
  } catch (error) {
    context.signal.throwIfAborted();
    if (!late.signal.aborted) throw error;
    return {
      text: '',
      failure: { status: 'timeout', reason: `The model gave no reply in ${timeoutMs / 1000} s.` },
    };
  } finally {
    clearTimeout(timer);
  }
}
