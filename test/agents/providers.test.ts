import { expect, test } from 'vitest';
import type { Model } from '../../src/agents/agent.ts';
import { type ApiPath, PROTOCOLS } from '../../src/agents/gateway/admit.ts';
import { failureOf, outcomeOf, type RequestOutcome } from '../../src/agents/gateway/outcome.ts';
import { retryWaitMs } from '../../src/agents/gateway/service.ts';
import { costOf } from '../../src/agents/meter.ts';

const read = (body: string, status = 200, path: ApiPath = 'chat/completions'): RequestOutcome =>
  outcomeOf(PROTOCOLS[path], { reached: true, status, headers: {}, body });
const whole = (body: object, status?: number, path?: ApiPath): RequestOutcome =>
  read(JSON.stringify(body), status, path);
const streamed = (body: object): RequestOutcome => read(`data: ${JSON.stringify(body)}\n\ndata: [DONE]\n\n`);
const fateOf = (outcome: RequestOutcome): string =>
  (failureOf(outcome)?.status ?? 'whole') + (retryWaitMs(outcome, 0) === undefined ? '' : ', retried');

test.each([
  ['stop', 'whole'],
  ['STOP', 'whole'],
  ['eos', 'whole'],
  ['eos_token', 'whole'],
  ['model_context_window_exceeded', 'truncated'],
  ['sensitive', 'refused'],
  ['content_filter: PROHIBITED_CONTENT', 'refused'],
  ['function_call_filter: MALFORMED_FUNCTION_CALL', 'no-patch'],
  ['insufficient_system_resource', 'infrastructure, retried'],
  ['network_error', 'infrastructure, retried'],
  ['a_word_of_next_year', 'infrastructure, retried'],
])('a reply that ends with %s is %s, in each protocol', (finish, fate) => {
  const outcomes = [
    whole({ choices: [{ message: { content: 'a' }, finish_reason: finish }] }),
    streamed({ choices: [{ delta: { content: 'a' }, finish_reason: finish }] }),
    whole({ content: [], stop_reason: finish }, 200, 'messages'),
  ];
  expect(outcomes.map(fateOf)).toEqual([fate, fate, fate]);
});

test("a service's lack of resources is never the agent's fault, and neither is an unknown cut its limit", () => {
  const { fault } = whole({ choices: [{ message: {}, finish_reason: 'insufficient_system_resource' }] });
  expect(fault?.isTheServices).toBe(true);
  const cut = (reason: string) =>
    whole({ status: 'incomplete', incomplete_details: { reason } }, 200, 'responses');
  expect(['max_output_tokens', 'interrupted'].map(cut).map(fateOf)).toEqual([
    'truncated',
    'infrastructure, retried',
  ]);
});

test.each([
  [403, { code: 403, message: 'No.', metadata: { reasons: ['illicit'], flagged_input: 'a' } }, 'refused'],
  [403, { code: 403, metadata: { error_type: 'content_policy_violation' } }, 'refused'],
  [403, 'Content violates usage guidelines.', 'refused'],
  [400, { code: 400, message: 'Content Exists Risk' }, 'refused'],
  [400, { code: 400, metadata: { raw: '{"error":"prompt is too long"}' } }, 'truncated'],
  [403, { code: 403, message: 'I cannot help.', metadata: { error_type: 'refusal' } }, 'refused'],
  [400, { code: 400, metadata: { error_type: 'max_tokens_exceeded' } }, 'truncated'],
  [400, "This model's maximum prompt length is 8 but the request contains 9 tokens.", 'truncated'],
  [
    400,
    { code: 400, message: 'The input token count (9) exceeds the maximum number of tokens allowed (8).' },
    'truncated',
  ],
  [403, { code: 403, message: 'Key limit exceeded' }, 'infrastructure'],
  [502, { code: 502 }, 'infrastructure, retried'],
])('%i %j is %s, wherever the reply has it', (status, error, fate) => {
  const choices = [{ message: { content: 'a' }, finish_reason: 'stop', error }];
  const outcomes = [
    whole({ error }, status),
    whole([{ error }], status),
    streamed({ error }),
    whole({ choices }),
  ];
  expect(outcomes.map(fateOf)).toEqual(outcomes.map(() => fate));
  if (status === 403) expect(outcomes[0].fault?.message).toBeUndefined();
});

// A dollar for each token in, and ten for each token out.
const model = { price: { input: 1e6, output: 1e7, cachedInput: 1e5 } } as Model;
const reasoning = (tokens: number) => ({ completion_tokens_details: { reasoning_tokens: tokens } });

test.each([
  ['reasoning inside the output', { total_tokens: 120, ...reasoning(15) }, 20, 300],
  ['reasoning apart', { total_tokens: 135, ...reasoning(15) }, 35, 450],
  ['reasoning apart, with no total', reasoning(30), 50, 600],
  ['reasoning in the total alone', { total_tokens: 135 }, 35, 450],
  ["DeepSeek's cache hits", { prompt_cache_hit_tokens: 50 }, 20, 255],
  ['cache writes', { prompt_tokens_details: { cached_tokens: 50, cache_write_tokens: 40 } }, 20, 265],
])('usage with %s is costed', (_, more, output, dollars) => {
  const { tokens } = whole({ usage: { prompt_tokens: 100, completion_tokens: 20, ...more } }).reply;
  expect([tokens.outputTokens, costOf(model, tokens)]).toEqual([output, dollars]);
});

test('so are reasoning apart in a response, and writes to each of the two caches of messages', () => {
  const costIn = (path: ApiPath, usage: object, priced = model) =>
    costOf(
      priced,
      whole({ usage: { input_tokens: 100, output_tokens: 20, ...usage } }, 200, path).reply.tokens,
    );
  expect(costIn('responses', { total_tokens: 135, output_tokens_details: { reasoning_tokens: 15 } })).toBe(
    450,
  );
  const writes = { cache_creation_input_tokens: 60, cache_creation: { ephemeral_1h_input_tokens: 20 } };
  expect(costIn('messages', writes)).toBe(390);
  expect(costIn('messages', writes, { ...model, price: { ...model.price, cacheWrite: 1e6 } })).toBe(380);
});
