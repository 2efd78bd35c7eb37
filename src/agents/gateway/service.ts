import type { IncomingHttpHeaders } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Model } from '../agent.ts';
import type { AuthorContext } from '../authors/author.ts';
import { readKey, redact, secretsIn } from '../keys.ts';
import { costOf } from '../meter.ts';
import { type Outgoing, PROTOCOLS } from './admit.ts';
import { count } from './json.ts';
import type { Log } from './log.ts';
import { outcomeOf, type RequestOutcome } from './outcome.ts';
import { type HttpAnswer, post } from './post.ts';
import { feesFor } from './web.ts';

const ANTHROPIC_VERSION = '2023-06-01';
/** For what a service adds to a prompt, such as its instructions on tools. */
const ADDED_TOKENS = 1000;
const SEARCHES_SET_ASIDE = 10;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 8000;
/** llama.cpp answers 503 until it has read its weights, and names no time. */
const LOADING_WAIT_MS = 15_000;

/** Sends a request, and again where the rules say so. Rejects on an abort, and at the spending cap. */
export type ModelService = (outgoing: Outgoing, signal: AbortSignal) => Promise<RequestOutcome>;

function keyHeader({ api, keyEnv }: Model): Record<string, string> {
  if (!keyEnv) return {};
  return api === 'anthropic'
    ? { 'x-api-key': readKey(keyEnv) }
    : { authorization: `Bearer ${readKey(keyEnv)}` };
}

/** A token is at least a byte, and all of them may be written to a cache. What a search finds may fill the context. */
function worstCost(model: Model, { body }: Outgoing, json: string, maySearch: boolean): number {
  const outputTokens = count(body.max_tokens ?? body.max_completion_tokens ?? body.max_output_tokens);
  const inputTokens = Math.max(Buffer.byteLength(json) + ADDED_TOKENS, maySearch ? model.contextTokens : 0);
  const longWrittenInputTokens = json.includes('"ttl"') ? inputTokens : 0;
  const written = { writtenInputTokens: inputTokens, longWrittenInputTokens };
  const searches = maySearch && model.price?.search ? SEARCHES_SET_ASIDE : 0;
  const most = { inputTokens, outputTokens, searches };
  return Math.max(...[{}, written].map((part) => costOf(model, { ...most, ...part }) ?? 0));
}

export const wasTurnedAway = ({ reached, status = 200 }: Pick<HttpAnswer, 'reached' | 'status'>): boolean =>
  !reached || (status >= 300 && status < 500) || status === 503 || status === 529;

function askedWaitMs(headers: IncomingHttpHeaders): number | undefined {
  const after = headers['retry-after'] ?? '';
  return [
    Number.parseFloat(String(headers['retry-after-ms'])),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
  ].find((ms) => ms >= 0);
}

/**
 * How long to wait before trying again, or undefined where that is of no use.
 * The rules are those of OpenAI's and Anthropic's own clients.
 */
export function retryWaitMs({ answer, fault }: RequestOutcome, retriesSoFar: number): number | undefined {
  const told = answer.headers['x-should-retry'];
  if (!fault || told === 'false' || !(fault.isTransient || told === 'true')) return undefined;
  const isLoading = fault.status === 503 && /loading model/i.test(fault.message ?? '');
  const backoff = Math.min(FIRST_WAIT_MS * 2 ** retriesSoFar, LONGEST_WAIT_MS) * (1 - Math.random() / 4);
  return askedWaitMs(answer.headers) ?? (isLoading ? LOADING_WAIT_MS * (retriesSoFar + 1) : backoff);
}

export function openService(model: Model, context: AuthorContext, log: Log): ModelService {
  const { meter, limits } = context;
  const key = keyHeader(model);
  const secrets = [...context.secrets, ...secretsIn(model.keyEnv ? [model.keyEnv] : [])];
  const deadline = Date.now() + limits.timeoutMs;
  let wantsNewCapName = false;

  async function tryOnce(asked: Outgoing, signal: AbortSignal): Promise<RequestOutcome> {
    signal.throwIfAborted();
    const { path } = asked;
    const { max_tokens: cap, ...rest } = asked.body;
    const isRenamed = wantsNewCapName && path === 'chat/completions';
    const body = isRenamed ? { ...rest, max_completion_tokens: cap } : asked.body;
    const json = JSON.stringify(body);
    const headers = {
      'content-type': 'application/json',
      'user-agent': 'patchassay',
      ...(path.startsWith('messages') && { 'anthropic-version': ANTHROPIC_VERSION, ...asked.headers }),
      ...key,
    };
    const fees = feesFor(body, path !== 'chat/completions');
    const worst = worstCost(model, asked, json, fees !== 'none');
    const settle = await meter.reserve(worst);
    const started = Date.now();
    const answer = await post(`${model.baseUrl}/${path}`, headers, json, signal);
    const outcome = outcomeOf(PROTOCOLS[path], { ...answer, body: redact(answer.body, secrets) });
    const { reply, fault } = outcome;
    const { inputTokens, outputTokens, reasoningTokens } = reply.tokens;
    const counted = costOf(model, reply.tokens);
    const costUsd = fees === 'unknown' || reply.hasUncountedSearches ? undefined : counted;
    settle(costUsd ?? (wasTurnedAway(answer) ? 0 : Math.max(worst, counted ?? 0)));
    log(path, body, {
      httpStatus: answer.status,
      text: reply.text,
      reasoning: reply.reasoning || undefined,
      calls: reply.calls,
      finish: reply.finish,
      error: fault && [fault.failure.reason, fault.message].filter(Boolean).join(' '),
      usage: { inputTokens, outputTokens, reasoningTokens, costUsd, durationMs: Date.now() - started },
    });
    signal.throwIfAborted();
    return outcome;
  }

  return async (outgoing, signal) => {
    for (let retries = 0; ; ) {
      const outcome = await tryOnce(outgoing, signal);
      const { status, message = '' } = outcome.fault ?? {};
      // OpenAI's reasoning models reject `max_tokens`, and name what they take instead.
      if (!wantsNewCapName && status === 400 && /\buse\W+max_completion_tokens/i.test(message)) {
        wantsNewCapName = true;
        continue;
      }
      const waitMs = retries < limits.retries ? retryWaitMs(outcome, retries++) : undefined;
      // To wait past the time limit would count the service's fault against the agent.
      if (waitMs === undefined || Date.now() + waitMs >= deadline) return outcome;
      await sleep(waitMs, undefined, { signal });
    }
  };
}
