import { describe, expect, it } from 'vitest';
import { openGateway } from '../../src/agents/gateway/gateway.ts';
import { CapReached, openMeter } from '../../src/agents/meter.ts';
import { bareSetting, exchangesOf, scriptedModel } from '../support/model-server-setting.ts';

// The tokens of each reply cost $1, and a search $0.01.
const TOKENS = { input: 0, output: 1e6 };
const PRICE = { ...TOKENS, search: 10 };
const USAGE = { input_tokens: 5, output_tokens: 1 };
const CITED = { annotations: [{ type: 'url_citation', url: 'https://page.example' }] };

const message = (usage = {}, ...content) => ({
  content,
  stop_reason: 'end_turn',
  usage: { ...USAGE, ...usage },
});
const response = (...output) => ({ status: 'completed', output, usage: USAGE });
const chat = (said = {}, more = {}) => ({
  choices: [{ message: { content: 'a', ...said }, finish_reason: 'stop' }],
  usage: { prompt_tokens: 5, completion_tokens: 1 },
  ...more,
});
const call = (type?: string) => ({ type: 'web_search_call', action: type && { type } });
const used = { type: 'server_tool_use', name: 'web_search', input: {} };
const counted = (searches: number) => ({ server_tool_use: { web_search_requests: searches } });
const offering = (...types: string[]) => ({ tools: types.map((type) => ({ type })) });
const stream = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');

async function ask(path: string, asked: object, body: unknown, price: object = PRICE, capUsd?: number) {
  const { model } = await scriptedModel(() => ({ status: 200, body }), { price, maxTokens: 1 });
  const setting = bareSetting({ web: true, meter: openMeter({ capUsd }) });
  const request = new Request(`http://gateway/${path}`, { method: 'POST', body: JSON.stringify(asked) });
  expect((await openGateway(model, setting).send(request)).status).toBe(200);
  return { costUsd: exchangesOf(setting)[0].usage.costUsd, spentUsd: setting.meter.spentUsd() };
}

describe("a provider's searches", () => {
  const search = offering('web_search_20250305', 'web_fetch_20250910');
  const streamed = stream(
    { type: 'message_start', message: { usage: USAGE } },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { ...USAGE, ...counted(4) } },
    { type: 'message_stop' },
  );

  it.each([
    ['as it counts them', 'messages', search, message(counted(2), used, used, used), 1.02],
    ['in a stream', 'messages', search, streamed, 1.04],
    ['by its calls, with no count', 'messages', search, message({}, used), 1.01],
    ['where there is none', 'messages', search, message(), 1],
    ['past what was set aside', 'messages', search, message(counted(50)), 1.5],
    [
      'less the pages that it opens',
      'responses',
      offering('web_search'),
      response(call('search'), call('open_page'), call('find_in_page'), call()),
      1.02,
    ],
  ])('are priced %s', async (_name, path, asked, reply, dollars) => {
    const near = expect.closeTo(dollars, 9);
    expect(await ask(path, asked, reply)).toEqual({ costUsd: near, spentUsd: near });
  });

  it.each([
    ['have no price', 'messages', search, message(counted(1)), TOKENS, 1],
    ['are asked for in chat', 'chat/completions', { web_search_options: {} }, chat(), PRICE, 1.1],
    ['come beside another billed tool', 'responses', offering('code_interpreter'), response(), PRICE, 1.1],
    ['show only in annotations', 'chat/completions', {}, chat(CITED), PRICE, 1],
    ['show only in citations', 'chat/completions', {}, chat({}, { citations: ['a'] }), PRICE, 1],
    ['show in no call', 'responses', {}, response({ type: 'message', content: [CITED] }), PRICE, 1],
  ])('leave the cost unknown if they %s', async (_name, path, asked, reply, price, spentUsd) => {
    expect(await ask(path, asked, reply, price)).toEqual({
      costUsd: undefined,
      spentUsd: expect.closeTo(spentUsd, 9),
    });
  });

  it('are set aside under the cap', async () => {
    expect((await ask('messages', {}, message(), PRICE, 1.05)).costUsd).toBe(1);
    await expect(ask('messages', search, message(), PRICE, 1.05)).rejects.toThrow(CapReached);
  });
});
