import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { openGateway } from '../../src/agents/gateway/gateway.ts';
import { CapReached, openMeter } from '../../src/agents/meter.ts';
import { bareSetting, exchangesOf, scriptedModel } from '../support/model-server-setting.ts';

const KEY = 'made-up/key-0123456789';
const CHAT = 'chat/completions';
const PATHS = [CHAT, 'responses', 'messages'];
const PRICE = { input: 10, output: 100, cachedInput: 1 };
const HELLO = { role: 'user', content: 'Hello' };
const error = (status, error = {}, headers = {}) => ({ status, headers, body: { error } });

async function open(script, { model: more = {}, ...rest } = {}) {
  vi.stubEnv('GATEWAY_TEST_KEY', KEY);
  onTestFinished(() => void vi.unstubAllEnvs());
  const server = await scriptedModel(typeof script === 'function' ? script : () => script, more);
  const setting = bareSetting(rest);
  const gateway = openGateway(server.model, setting);
  const send = (path = CHAT, body = {}, init = {}) => {
    const json = JSON.stringify({ [path === 'responses' ? 'input' : 'messages']: [HELLO], ...body });
    return gateway.send(new Request(`http://gateway/${path}`, { method: 'POST', body: json, ...init }));
  };
  return { ...server, ...gateway, send, meter: setting.meter, exchanges: () => exchangesOf(setting) };
}

describe.each(PATHS.flatMap((path) => [true, false].map((stream) => [path, stream])))(
  'a reply on %s, streamed: %s',
  (path, stream) => {
    it('is logged and priced', async () => {
      const said = { text: 'Shut it.', reasoning: 'Hm.' };
      const calls = ['a', 'b'].map((name) => ({ name, input: `{"path":"${name}"}` }));
      const usage = { input: 1000, cached: 400, output: 50, reasoning: 30 };
      const gateway = await open({ ...said, calls, usage }, { model: { price: PRICE } });
      const response = await gateway.send(path, { stream });
      expect(response.headers.get('content-type')).toBe(stream ? 'text/event-stream' : 'application/json');
      const tokens = { inputTokens: 1000, outputTokens: 50, reasoningTokens: 30, costUsd: 0.0114 };
      expect(gateway.exchanges()).toMatchObject([{ ...said, calls, path, httpStatus: 200, usage: tokens }]);
      expect(gateway.meter.spentUsd()).toBeCloseTo(0.0114, 9);
      expect(gateway.failure()).toBeUndefined();
    });

    it.each([
      [{ text: 'Sh', finish: 'length' }, 'truncated'],
      [{ text: 'No', finish: 'refusal' }, 'refused'],
      [{ text: 'Shut it.', cut: true }, 'infrastructure'],
    ])('of %j is %s', async (step, status) => {
      const gateway = await open(step);
      await gateway.send(path, { stream });
      expect(gateway.failure()?.status).toBe(status);
    });

    it('with no usage keeps its reservation, and logs no count', async () => {
      const gateway = await open({ text: 'Shut it.', usage: null }, { model: { price: PRICE } });
      await gateway.send(path, { stream });
      expect(Object.keys(gateway.exchanges()[0].usage)).toEqual(['durationMs']);
      expect(gateway.meter.spentUsd()).toBeGreaterThan(0.4);
    });
  },
);

describe('what the gateway sends', () => {
  it.each([
    [CHAT, { max_completion_tokens: 9e6 }, { max_tokens: 4000, reasoning_effort: 'low' }],
    [CHAT, { max_tokens: 7 }, { max_tokens: 7, reasoning_effort: 'low' }],
    [CHAT, { max_tokens: -1, n_predict: -1 }, { max_tokens: 4000, reasoning_effort: 'low' }],
    [
      'responses',
      { reasoning: { effort: 'high', summary: 'auto' } },
      { max_output_tokens: 4000, reasoning: { effort: 'low', summary: 'auto' } },
    ],
    [
      'messages',
      { max_tokens: 32_000, thinking: { type: 'enabled', budget_tokens: 31_999 } },
      {
        max_tokens: 4000,
        thinking: { type: 'enabled', budget_tokens: 2000 },
        output_config: { effort: 'low' },
      },
    ],
  ])("on %s, for %j, has the model's settings", async (path, asked, sent) => {
    const gateway = await open({}, { model: { temperature: 1, effort: 'low' } });
    await gateway.send(path, { model: 'dear', models: ['dear'], n: 9, temperature: 2, ...asked });
    const { messages, input, ...rest } = gateway.requests[0].json;
    expect([messages ?? input, rest]).toEqual([[HELLO], { model: 'scripted', temperature: 1, ...sent }]);
  });

  it.each([{ temperature: 0 }, { maxTokens: 1024 }])('has no thinking with %j', async (model) => {
    const gateway = await open({}, { model });
    await gateway.send('messages', { thinking: { type: 'enabled', budget_tokens: 2000 } });
    expect(gateway.requests[0].json).not.toHaveProperty('thinking');
  });

  it('renames the cap for a service that asks for that', async () => {
    const message = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
    const gateway = await open(({ json }) => (json.max_tokens ? error(400, { message }) : {}));
    expect([(await gateway.send()).status, (await gateway.send()).status]).toEqual([200, 200]);
    expect(gateway.requests.map(({ json }) => json.max_completion_tokens)).toEqual([undefined, 4000, 4000]);
  });

  it.each([
    ['openai-compatible', { authorization: `Bearer ${KEY}` }],
    ['anthropic', { 'x-api-key': KEY }],
  ])("for %s has the key, and few of the sender's headers", async (api, key) => {
    const gateway = await open({}, { model: { api, keyEnv: 'GATEWAY_TEST_KEY' } });
    const headers = { authorization: 'mine', 'x-api-key': 'mine', cookie: 'mine', 'anthropic-beta': 'a, b' };
    await gateway.send('messages?to=mine', {}, { headers });
    expect(gateway.requests).toMatchObject([
      { path: '/v1/messages', headers: { ...key, 'anthropic-beta': 'a, b' } },
    ]);
    expect(JSON.stringify(gateway.requests)).not.toContain('mine');
  });

  it('is nothing for another path, a bad body, or a request past the limit', async () => {
    const gateway = await open({}, { limits: { steps: 5 } });
    const statuses = await Promise.all(
      [
        ...['files', 'responses/1', 'messages/../batches', 'constructor'].map((path) => gateway.send(path)),
        ...['[', 'x'.repeat(2 ** 25 + 1), `{"a":${'['.repeat(9999)}${']'.repeat(9999)}}`].map((body) =>
          gateway.send(CHAT, {}, { body }),
        ),
        gateway.send('responses', { previous_response_id: 'resp_1' }),
        gateway.send('messages/count_tokens'),
        gateway.send(),
        gateway.send(),
      ].map(async (sending) => (await sending).status),
    );
    expect(statuses).toEqual([404, 404, 404, 404, 400, 413, 400, 400, 200, 200, 400]);
    expect([gateway.requests.length, gateway.failure()]).toEqual([2, undefined]);
    const models = await gateway.send('models', {}, { method: 'GET', body: null });
    expect(await models.json()).toMatchObject({ data: [{ id: 'scripted' }] });
  });

  it('is nothing past the spending cap', async () => {
    const gateway = await open({}, { model: { price: PRICE }, meter: openMeter({ capUsd: 0.4 }) });
    await expect(gateway.send()).rejects.toThrow(CapReached);
    expect(gateway.requests).toEqual([]);
  });
});

describe('the web', () => {
  const url = 'https://fix.example/a';
  const saying = (...content) => ({ messages: [{ role: 'user', content }] });
  it.each([
    [CHAT, { web_search_options: {} }],
    [CHAT, { plugins: [{ id: 'web' }] }],
    [CHAT, { tools: [{ type: 'browser_search' }] }],
    [CHAT, saying({ type: 'image_url', image_url: { url } })],
    [CHAT, saying({ type: 'image_url', Image_URL: url })],
    [CHAT, saying({ type: 'file', file: { file_data: url } })],
    ['responses', { tools: [{ type: 'web_search' }] }],
    ['responses', { tools: [{ type: 'shell', environment: { type: 'container_auto' } }] }],
    ['responses', { tools: [{ type: 'namespace', tools: [{ type: 'mcp' }] }] }],
    ['responses', { input: [{ type: 'additional_tools', tools: [{ type: 'code_interpreter' }] }] }],
    ['responses', { input: [{ content: [{ type: 'input_file', file_url: url }] }] }],
    ['messages', { tools: [{ type: 'web_fetch_20250910', name: 'web_fetch' }] }],
    ['messages', { mcp_servers: [{ url }] }],
    ['messages', saying({ type: 'tool_addition', tool: { definition: { type: 'web_search_20250305' } } })],
    ['messages/count_tokens', saying({ type: 'tool_result', content: [{ source: { type: 'url', url } }] })],
  ])('on %s, by %j, needs the condition', async (path, body) => {
    const [shut, allowed] = [await open({}), await open({}, { web: true })];
    expect([(await shut.send(path, body)).status, shut.requests]).toEqual([400, []]);
    expect(shut.exchanges()).toMatchObject([
      { request: body, error: expect.stringContaining('no web access') },
    ]);
    await allowed.send(path, body);
    expect(allowed.requests).toMatchObject([{ json: body }]);
  });

  it("is not a client's own tool, or an address in a text", async () => {
    const schema = { properties: { url: { default: url }, tools: { type: 'array' } } };
    const gateway = await open({});
    await gateway.send('messages', {
      tools: [{ name: 'web_search', input_schema: schema }, { type: 'bash_20250124' }],
      ...saying({ type: 'text', text: url }, { type: 'tool_use', input: { url } }),
    });
    await gateway.send(CHAT, {
      tools: [{ type: 'function', function: { name: 'fetch', parameters: schema } }],
      ...saying({ type: 'image_url', image_url: { url: 'data:image/png;base64,AA' } }),
    });
    expect(gateway.requests).toHaveLength(2);
  });
});

describe('what comes back', () => {
  it.each([
    { text: `${KEY} other-secret` },
    error(400, { message: `${KEY} other-secret at 127.0.0.1`, code: KEY }, { 'x-echo': KEY }),
    error(401, { message: `Incorrect key: ${KEY.slice(0, 9)}***` }),
  ])('of %j holds no key', async (step) => {
    const gateway = await open(step, { model: { keyEnv: 'GATEWAY_TEST_KEY' }, secrets: ['other-secret'] });
    const response = await gateway.send();
    const all = [await response.text(), [...response.headers], gateway.exchanges(), gateway.failure()];
    expect(JSON.stringify(all)).not.toMatch(/made-up|other-secret/);
    expect(gateway.failure()?.reason ?? '').not.toContain('127.0.0.1');
  });

  it('is never from where a redirect points', async () => {
    const other = await scriptedModel(() => ({}));
    const gateway = await open({ status: 307, headers: { location: `${other.url}/${CHAT}` } });
    const { status, headers } = await gateway.send();
    expect([status, headers.has('location'), other.requests]).toEqual([502, false, []]);
  });

  it.each([
    [CHAT, 'messages', { role: 'tool', tool_call_id: 'a', content: 'open' }],
    ['responses', 'input', { type: 'function_call_output', call_id: 'a', output: 'open' }],
    [
      'messages',
      'messages',
      { content: [{ type: 'tool_result', content: [{ type: 'text', text: 'open' }] }] },
    ],
  ])('on %s is logged with only the new turns', async (path, key, result) => {
    const gateway = await open({});
    for (const turns of [[HELLO], [HELLO, result], [{ ...HELLO, cache_control: {} }, result, HELLO]])
      await gateway.send(path, { [key]: turns });
    expect(
      gateway.exchanges().map(({ repeated, request, results }) => [repeated, request[key], results]),
    ).toEqual([
      [0, [HELLO], []],
      [1, [result], ['open']],
      [2, [HELLO], []],
    ]);
  });
});

describe('a failing service', () => {
  const now = { 'retry-after-ms': '1' };
  it.each([
    ['a rate limit', error(429, {}, now), 2, 0],
    ['an overload', error(529, {}, now), 2, 0],
    ['a 500', error(500, {}, now), 2, 1],
    ['a dropped connection', { drop: true }, 2, 1],
    ['an error in a stream', { text: 'Shut it.', error: { type: 'overloaded_error' } }, 2, 1],
    ['a 400 that says to retry', error(400, {}, { ...now, 'x-should-retry': 'true' }), 2, 0],
    ['a 503 that says not to', error(503, {}, { 'x-should-retry': 'false' }), 1, 0],
    ['an empty account', error(429, { code: 'insufficient_quota' }), 1, 0],
    ['a wait past the time limit', error(429, {}, { 'retry-after': '3600' }), 1, 0],
  ])('with %s is tried as its rules say', async (_, step, tries, kept) => {
    const gateway = await open(({ index }) => (index === 0 ? step : { usage: { input: 0, output: 0 } }), {
      model: { price: PRICE },
      limits: { retries: 2, steps: 1 },
    });
    await gateway.send('messages', { stream: true });
    expect([gateway.requests.length, gateway.exchanges().length]).toEqual([tries, tries]);
    expect(gateway.failure()?.status).toBe(tries === 1 ? 'infrastructure' : undefined);
    expect(gateway.meter.spentUsd()).toBeCloseTo(kept * 0.41, 1);
  });

  it('is given up after the retries, and forgotten once it answers', async () => {
    const gateway = await open(({ index }) => (index < 3 ? error(429, {}, now) : {}), {
      limits: { retries: 2 },
    });
    const { status, headers } = await gateway.send();
    expect([status, headers.get('x-should-retry'), gateway.failure()?.status]).toEqual([
      429,
      'false',
      'infrastructure',
    ]);
    await gateway.send();
    expect(gateway.failure()).toBeUndefined();
  });

  it('that has gone costs nothing, and is named by no address', async () => {
    const gateway = await open({}, { model: { price: PRICE } });
    await gateway.close();
    await gateway.send();
    const reason = 'The model could not be reached (ECONNREFUSED).';
    expect([gateway.failure(), gateway.meter.spentUsd()]).toEqual([{ status: 'infrastructure', reason }, 0]);
  });

  it.each([error(400), error(401), error(404), error(500), { drop: true }])(
    'is at fault for %j only if it fails a plain request too',
    async (step) => {
      const [down, picky] = [
        await open(step),
        await open(({ body }) => (body.includes('Hello') ? step : {})),
      ];
      await Promise.all([down.send(), picky.send()]);
      expect([down.failure()?.status, picky.failure()?.status]).toEqual(['infrastructure', 'no-patch']);
    },
  );

  it('is not at fault when the sender hangs up', async () => {
    const gone = new AbortController();
    const script = () => {
      gone.abort();
      return { hang: true };
    };
    const gateway = await open(script, { model: { price: PRICE } });
    await expect(gateway.send(CHAT, {}, { signal: gone.signal })).rejects.toThrow('aborted');
    expect([gateway.failure(), gateway.exchanges().length]).toEqual([undefined, 1]);
    expect(gateway.meter.spentUsd()).toBeGreaterThan(0.4);
  });
});
