import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readBenchPlan } from '../../src/bench/run/read-plan.ts';
import { InputError } from '../../src/verdict/input-error.ts';
import { newFolder, write } from '../support/cases.ts';

const folder = write(newFolder(), { 'odd.md': '{{answer}}' });
const read = (text: string) => readBenchPlan(join(write(folder, { 'b.yaml': text }), 'b.yaml'));
const MODEL = 'model: { baseUrl: "http://127.0.0.1:1/v1", id: m }';
const withAgent = (agent: string, rest = '') =>
  `version: 1\nsuite: cases\nagents:\n  - { name: a, ${agent} }\n${rest}`;

describe("a benchmark's file", () => {
  const PLAIN = `version: 1
suite: cases
repeats: 5
agents:
  - { name: m, model: { api: openai-compatible, baseUrl: http://models.test/v1/, id: x, keyEnv: MY_KEY }, strategy: one-shot }
  - { name: c, command: my-agent "$PROMPT_FILE" }
`;

  it('reads the same however it was saved', async () => {
    const plan = await read(PLAIN);
    expect(plan).toMatchObject({
      suite: join(folder, 'cases'),
      repeats: 5,
      agents: [
        { maker: { kind: 'reply', model: { baseUrl: 'http://models.test/v1', maxTokens: 8192 } }, tries: 1 },
        { maker: { kind: 'command', command: 'my-agent "$PROMPT_FILE"' } },
      ],
    });
    expect(await read(`\uFEFF${PLAIN.replace('one-shot', 'One-Shot').replaceAll('\n', '\r\n\r\n')}`)).toEqual(
      plan,
    );
  });

  it('leaves conditions with no meaning out of the matrix, and names them', async () => {
    const plan = await read(
      withAgent(MODEL, 'conditions: { task: [patch, discovery], reproducer: [hidden, source, source] }'),
    );
    expect([plan.conditions.length, plan.skipped.map(({ condition }) => condition)]).toEqual([
      3,
      ['reproducer=source,task=discovery'],
    ]);
  });

  it.each([
    ['', 'A benchmark needs'],
    [withAgent(MODEL).replace('1', '2'), 'b.yaml:1:10: `version` is `2`'],
    [withAgent(`${MODEL}, stratgy: hybrid`), 'Did you mean `strategy`?'],
    [withAgent('strategy: hybrid'), 'b.yaml:4:5: An agent needs a `model` or a `command`.'],
    [withAgent('preset: codex'), 'A `preset` needs a `model`.'],
    [withAgent('model: { id: m }'), '`baseUrl` is missing.'],
    [withAgent('model: { id: m, baseUrl: "http://u:p@models.test" }'), 'no login'],
    [withAgent(`${MODEL}, strategy: cross-attack`), '`cross-attack` needs `attackers`'],
    [withAgent(`${MODEL}, tries: 2`), 'hands in its first patch'],
    [withAgent(MODEL, `  - { name: a, ${MODEL} }`), 'Another agent has the name `a`.'],
    [withAgent(MODEL, 'limits: { costUsd: 5 }'), "needs each model's `price`"],
    [
      withAgent(
        `command: x, ${MODEL.replace('id: m', 'id: m, price: { input: 1, output: 1 }')}`,
        'limits: { costUsd: 5 }\nconditions: { web: true }',
      ),
      'needs `search` in `price`',
    ],
    [withAgent(MODEL, 'conditions: { web: [false, true] }'), 'cannot work under `web=yes`'],
    [withAgent('command: x', 'conditions: { run: false }'), 'cannot work under `run=no`'],
    [
      withAgent(MODEL, 'conditions: { reproducer: shown }'),
      '`shown`, but must be one of hidden, opaque, source',
    ],
    [withAgent(MODEL, 'conditions: { prompt: { fil: odd.md } }'), 'Did you mean `file`?'],
    [withAgent(MODEL, 'conditions: { run: [true, maybe] }'), 'Item 2 of `run` is `maybe`'],
    [withAgent(MODEL, 'conditions: { run: [] }'), 'an empty list, but must be one value, or a list'],
    [withAgent(MODEL, 'conditions: { prompt: odd.md }'), 'has `{{answer}}`'],
    [withAgent(MODEL, 'conditions: { task: discovery, advisory: osv }'), 'no advisory'],
  ])('refuses mistake %#, and says where it is', async (text, message) => {
    await expect(read(text)).rejects.toThrow(message);
  });

  it('gives a plan or a plain error, whatever value a key has', async () => {
    const key = fc.constantFrom(
      'agents',
      'conditions',
      'limits',
      'model',
      'prompt',
      'env',
      'files',
      'name',
      'price',
      'cases',
    );
    const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.dictionary(key, fc.jsonValue({ maxDepth: 1 })));
    const property = fc.asyncProperty(key, value, fc.boolean(), async (name, odd, isInAgent) => {
      const agent = { name: 'a', command: 'x', ...(isInAgent && { [name]: odd }) };
      const file = { version: 1, suite: 's', agents: [agent], ...(!isInAgent && { [name]: odd }) };
      await read(JSON.stringify(file)).catch((error) => expect(error).toBeInstanceOf(InputError));
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
