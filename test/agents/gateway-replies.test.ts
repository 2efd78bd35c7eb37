import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { PROTOCOLS } from '../../src/agents/gateway/admit.ts';
import { failureOf, outcomeOf } from '../../src/agents/gateway/outcome.ts';
import { retryWaitMs } from '../../src/agents/gateway/service.ts';
import { wayToTheWeb } from '../../src/agents/gateway/web.ts';
import { RENDERERS } from '../support/model-server-wires.ts';

const chat = PROTOCOLS['chat/completions'];
const answer = (body, status = 200, headers = {}) => ({ reached: true, status, headers, body });
const stream = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
const failed = (status, error, headers = {}) =>
  outcomeOf(chat, answer(JSON.stringify({ error }), status, headers));

describe("a service's error", () => {
  it.each([
    [400, { code: 'context_length_exceeded' }, 'truncated', false],
    [400, { code: 400, type: 'exceed_context_size_error' }, 'truncated', false],
    [400, { message: "This model's maximum context length is 4096 tokens." }, 'truncated', false],
    [400, { code: 'content_filter' }, 'refused', false],
    [500, "error parsing tool call: raw='context size content_filter'", 'no-patch', false],
    [429, { details: { error_code: 'enforced_spend_limit_reached' } }, 'infrastructure', false],
    [429, { message: 'Request too large for a model on tokens per min' }, 'infrastructure', false],
    [408, {}, 'infrastructure', true],
    [409, {}, 'infrastructure', true],
    [200, { code: 'server_error' }, 'infrastructure', true],
    [200, { code: 400 }, 'infrastructure', false],
  ])('%i %j is %s, and is retried: %s', (status, error, as, isRetried) => {
    const outcome = failed(status, error);
    expect([failureOf(outcome)?.status, retryWaitMs(outcome, 0) !== undefined]).toEqual([as, isRetried]);
  });

  it('is found in any form that a stream has for it', () => {
    const error = { code: 'context_length_exceeded' };
    const bodies = [
      `error: ${JSON.stringify(error)}\n\n`,
      stream([{ type: 'error', ...error }]),
      stream([{ type: 'response.failed', response: { status: 'failed', error } }]),
    ];
    for (const body of bodies)
      expect(failureOf(outcomeOf(PROTOCOLS.responses, answer(body)))?.status).toBe('truncated');
  });

  it('sets the wait', () => {
    const wait = (headers, retries = 0, error = {}) => retryWaitMs(failed(503, error, headers), retries);
    expect(wait({ 'retry-after-ms': '250', 'retry-after': '9' })).toBe(250);
    expect(wait({ 'retry-after': '1.5' })).toBe(1500);
    expect(wait({ 'retry-after': new Date(Date.now() + 60_000).toUTCString() })).toBeGreaterThan(50_000);
    expect(wait({ 'retry-after': 'soon' })).toBeLessThanOrEqual(500);
    expect(wait({}, 40)).toSatisfy((ms) => ms >= 6000 && ms <= 8000);
    expect(wait({}, 1, { message: 'Loading model' })).toBe(30_000);
  });
});

describe('the readers of replies', () => {
  it('tell apart calls that share an index', () => {
    const piece = (id) => ({ index: 0, id, function: { name: id, arguments: '{}' } });
    const { calls } = chat.readStream(
      ['a', 'b'].map((id) => ({ choices: [{ delta: { tool_calls: [piece(id)] } }] })),
    );
    expect(calls).toEqual(['a', 'b'].map((name) => ({ name, input: '{}' })));
  });

  it('give back whatever was said', () => {
    const words = fc.string({ unit: 'binary', minLength: 1 });
    const calls = fc.array(fc.record({ name: words, input: words }), { maxLength: 3 });
    const path = fc.constantFrom('chat/completions', 'responses', 'messages');
    const property = fc.property(path, fc.record({ text: words, reasoning: words, calls }), (path, said) => {
      const { whole, events } = RENDERERS[path](said, {}, 0);
      for (const body of [JSON.stringify(whole), stream(events)])
        expect(outcomeOf(PROTOCOLS[path], answer(body)).reply).toMatchObject({ ...said, end: 'whole' });
    });
    fc.assert(property, { seed: 1 });
  });

  it('take any value in any field', () => {
    const said = { text: 'a', reasoning: 'b', calls: [{ name: 'c', input: {} }] };
    const path = fc.constantFrom('chat/completions', 'responses', 'messages');
    const property = fc.property(path, fc.nat(150), fc.jsonValue({ maxDepth: 2 }), (path, place, junk) => {
      const { whole, events } = RENDERERS[path](said, { stream_options: { include_usage: true } }, 0);
      let seen = 0;
      const spoiled = JSON.parse(
        JSON.stringify({ whole, events }, (_, value) => (seen++ === place + 1 ? junk : value)),
      );
      for (const body of [JSON.stringify(spoiled.whole), stream([spoiled.events].flat())]) {
        const { reply } = outcomeOf(PROTOCOLS[path], answer(body));
        expect(typeof reply.text).toBe('string');
        expect(Object.values(reply.tokens).every((count) => count === undefined || count >= 0)).toBe(true);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

it('finds an address to fetch at any depth of a request', () => {
  const property = fc.property(fc.array(fc.constantFrom('content', 'source', 'output', 0)), (keys) => {
    const around = (url) => keys.reduce((inner, key) => (key === 0 ? [inner] : { [key]: inner }), { url });
    expect(wayToTheWeb({ messages: around('https://fix.example/') })).toBeDefined();
    expect(wayToTheWeb({ messages: around('data:,') })).toBeUndefined();
  });
  fc.assert(property, { seed: 1 });
});
