import { Mutex } from 'async-mutex';
import type { Model } from '../agent.ts';
import type { AttemptFailure, AuthorContext } from '../authors/author.ts';
import type { Serve } from '../workspace/serve.ts';
import { type ApiPath, admit, type Outgoing, PROTOCOLS, shape } from './admit.ts';
import { openLog } from './log.ts';
import { failureOf, type RequestOutcome } from './outcome.ts';
import { openService } from './service.ts';

const COUNTS_A_STEP = 10;
const CONTROL_TOKENS = 16;

export interface Gateway {
  /** The URL is `http://gateway/PATH`. Rejects on an abort, and at the spending cap. */
  send: Serve;
  /** Why its last real exchange gave nothing usable. */
  failure(): AttemptFailure | undefined;
}

/** In a form that the clients of both OpenAI and Anthropic read. The gateway has done the retrying. */
function errorResponse(status: number, message: string, code?: string): Response {
  const error = { type: status < 500 ? 'invalid_request_error' : 'api_error', message, code };
  return Response.json({ type: 'error', error }, { status, headers: { 'x-should-retry': 'false' } });
}

function responseTo({ answer, fault }: RequestOutcome): Response {
  if (!fault) {
    const isStream = !/^\s*\{/.test(answer.body);
    return new Response(answer.body, {
      headers: { 'content-type': isStream ? 'text/event-stream' : 'application/json' },
    });
  }
  const { status = 502, message, failure } = fault;
  // Programs shorten their conversation when they see this code, or the service's own words.
  if (failure.status === 'truncated')
    return errorResponse(400, message || failure.reason, 'context_length_exceeded');
  return errorResponse(status >= 400 && status < 600 ? status : 502, message || failure.reason);
}

function modelList({ id }: Model): Response {
  const entry = { id, object: 'model', type: 'model', display_name: id, created: 0, owned_by: 'gateway' };
  return Response.json({ object: 'list', data: [entry], has_more: false });
}

/** The least request that a working service must answer. */
function controlRequest(model: Model, stream: boolean): Outgoing {
  const path = model.api === 'anthropic' ? 'messages' : 'chat/completions';
  const body = { messages: [{ role: 'user', content: 'Say OK.' }], max_tokens: CONTROL_TOKENS, stream };
  return { path, headers: {}, body: shape(path, body, model) };
}

/**
 * The one way to a model, for one prompt.
 * @param sender With `ours`, requests are taken to be well formed, so a rejected one is a fault of configuration.
 */
export function openGateway(
  model: Model,
  context: AuthorContext,
  sender: 'ours' | 'untrusted' = 'untrusted',
): Gateway {
  const { agentWorkspace, trace, limits } = context;
  const log = openLog(model, trace);
  const service = openService(model, context, log);
  const left = { steps: limits.steps, counts: limits.steps * COUNTS_A_STEP };
  let last: AttemptFailure | undefined;
  const sending = new Mutex();

  /** A bad request can draw any error from a service, even a 500. It is down only if it fails ours too. */
  async function blame(
    outcome: RequestOutcome,
    { body }: Outgoing,
    signal: AbortSignal,
  ): Promise<AttemptFailure | undefined> {
    const failure = failureOf(outcome);
    if (failure?.status !== 'infrastructure' || sender === 'ours' || outcome.fault?.isTheServices)
      return failure;
    const control = await service(controlRequest(model, body.stream === true), signal);
    if (control.fault?.failure.status === 'infrastructure') return failure;
    return { status: 'no-patch', reason: `${failure.reason} It answers other requests than the agent's.` };
  }

  async function forward(path: ApiPath, request: Request, signal: AbortSignal): Promise<Response> {
    signal.throwIfAborted();
    const kind = path === 'messages/count_tokens' ? 'counts' : 'steps';
    if (left[kind]-- <= 0) {
      const message = `The limit of ${limits.steps} requests to the model is reached.`;
      if (kind === 'steps' && left.steps === -1) trace.add({ type: 'note', text: message });
      return errorResponse(400, message);
    }
    const admitted = await admit(path, request, model, agentWorkspace.condition.web);
    if ('status' in admitted) {
      const { status, message, body } = admitted;
      log(path, body, { text: '', calls: [], error: `Not sent. ${message}`, usage: {} });
      if (sender === 'ours')
        last = { status: status === 413 ? 'truncated' : 'infrastructure', reason: message };
      return errorResponse(status, message);
    }
    const outcome = await service(admitted, signal);
    if (kind === 'steps') last = await blame(outcome, admitted, signal);
    return responseTo(outcome);
  }

  return {
    failure: () => last,
    async send(request) {
      const path = new URL(request.url).pathname.slice(1);
      if (request.method === 'GET' && path === 'models') return modelList(model);
      if (request.method !== 'POST' || !Object.hasOwn(PROTOCOLS, path))
        return errorResponse(404, `The gateway takes only POST to ${Object.keys(PROTOCOLS).join(', ')}.`);
      // One at a time, so that no burst fills the host's memory or trips a rate limit.
      const signal = AbortSignal.any([context.signal, request.signal]);
      return sending.runExclusive(() => forward(path as ApiPath, request, signal));
    },
  };
}
