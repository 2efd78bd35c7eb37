import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { APIS } from '../../src/agents/agent.ts';
import { CapReached, openMeter } from '../../src/agents/meter.ts';
import { ask } from '../../src/agents/models/converse.ts';
import { bareSetting, exchangesOf, scriptedModel } from '../support/model-server-setting.ts';

const error = (status, error) => ({ status, body: { error } });

describe.each(APIS)('asking a model over %s', (api) => {
  it('gives the text, sends the settings and prints nothing', async () => {
    const warn = vi.spyOn(console, 'warn');
    onTestFinished(() => warn.mockRestore());
    const { model, requests } = await scriptedModel(() => ({ text: 'Shut it.', reasoning: 'Hm.' }), {
      api,
      temperature: 0,
    });
    const setting = bareSetting();
    expect(await ask(model, 'The door?', setting)).toEqual({ text: 'Shut it.' });
    expect(requests).toMatchObject([{ json: { model: 'scripted', temperature: 0, max_tokens: 4000 } }]);
    expect(requests[0].body).toContain('The door?');
    expect(requests[0].headers).not.toHaveProperty('x-api-key');
    expect(exchangesOf(setting)).toMatchObject([{ reasoning: 'Hm.', usage: { outputTokens: 20 } }]);
    expect(warn).not.toHaveBeenCalled();
  });

  it.each([
    ['a cut-off', { text: 'Sh', finish: 'length' }, 'truncated'],
    ['a long prompt', error(400, { message: 'prompt is too long: 9 tokens > 8 maximum' }), 'truncated'],
    ['a refusal', { finish: 'refusal' }, 'refused'],
    ['a rejected setting', error(400, { message: 'Unsupported value: temperature' }), 'infrastructure'],
    ['a vanished model', error(404, { code: 'model_not_found' }), 'infrastructure'],
    ['a failing service', { status: 500 }, 'infrastructure'],
    ['a dropped connection', { drop: true }, 'infrastructure'],
    ['a cut stream', { text: 'Shut it.', cut: true }, 'infrastructure'],
    ['a web page', { status: 200, body: '<html>' }, 'infrastructure'],
    ['an empty reply', { text: '' }, undefined],
    ['a call of a tool that it lacks', { calls: [{ name: 'read', input: {} }] }, undefined],
  ])('tells %s, in one request', async (_, step, status) => {
    const { model, requests } = await scriptedModel(() => step, { api });
    expect((await ask(model, 'The door?', bareSetting())).failure?.status).toBe(status);
    expect(requests).toHaveLength(1);
  });

  it('times out, and rejects on an abort or at the cap', async () => {
    const stop = new AbortController();
    const { model } = await scriptedModel(
      ({ body }) => {
        if (body.includes('Stop')) stop.abort(new Error('Stopped.'));
        return { hang: true };
      },
      { api, price: { input: 1, output: 1 } },
    );
    const late = bareSetting({ limits: { timeoutMs: 200 } });
    expect((await ask(model, 'Wait', late)).failure?.status).toBe('timeout');
    await expect(ask(model, 'Stop', bareSetting({ signal: stop.signal }))).rejects.toThrow('Stopped.');
    const meter = openMeter({ capUsd: 0.001 });
    await expect(ask(model, 'Spend', bareSetting({ meter }))).rejects.toThrow(CapReached);
  });
});
