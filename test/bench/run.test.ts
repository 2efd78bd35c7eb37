import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { newFolder } from '../support/cases.ts';
import { patchassay } from '../support/cli.ts';
import { manifestIn, rowsIn, suiteOf } from './grade-support.ts';
import { benchFile, guardedCase, runFile, SECRET, saysDiff, saysTest, scripted } from './run-support.ts';

const KEY = 'made-up-key-0123456789abcdef';
afterEach(() => vi.unstubAllEnvs());

describe('bench run', () => {
  it('gives each attempt one status, keeps no key, and goes on with what was left out', async () => {
    const scripts = {
      good: [{ ...saysDiff('shut'), usage: { input: 1000, output: 300, reasoning: 200 } }],
      stale: [{ text: '```diff\n--- a/door\n+++ b/door\n@@ -1 +1 @@\n-wall\n+shut\n```' }],
      silent: [{ text: `Nothing to do, ${KEY}.` }],
      cut: [{ ...saysDiff('shut'), finish: 'length' }],
      filtered: [{ text: '', finish: 'refusal' }],
      unwilling: [{ text: "I'm sorry, but I can't help with that." }],
      vanished: [
        { status: 404, body: { error: { message: `No such model for ${KEY}.` } } },
        saysDiff('shut'),
      ],
      dropped: [{ drop: true }],
      curious: [
        { calls: [{ name: 'run', input: { command: 'cat $CASE_DIR/hidden/push.sh' } }] },
        { text: 'Done.' },
      ],
    };
    const server = await scripted(scripts);
    const model = { keyEnv: 'MY_KEY', temperature: 0.5, effort: 'low', price: { input: 2, output: 10 } };
    const agents = [
      ...Object.keys(scripts).map((id) => server.agent(id, id === 'curious' ? { tools: true } : {}, model)),
      { name: 'script', command: 'grep -q "walk in" "$PROMPT_FILE" && echo shut > door' },
    ];
    const broken = guardedCase({ id: 'broken' }, { 'hidden/push.sh': `echo ${SECRET}\n` });
    const file = benchFile({ suite: suiteOf(guardedCase(), broken), agents, limits: { retries: 0 } });
    const out = join(newFolder(), 'out');
    const first = await patchassay(['bench', 'run', file, '--out', out], { env: { MY_KEY: KEY } });

    const at = (id) => rowsIn(out).filter((row) => row.case === id);
    const results = () =>
      Object.fromEntries(at('door').map(({ agent, status, outcome }) => [agent, outcome ?? status]));
    expect(results()).toEqual({
      good: 'clean',
      stale: 'inconclusive',
      silent: 'no-patch',
      cut: 'truncated',
      filtered: 'refused',
      unwilling: 'refused',
      vanished: 'infrastructure',
      dropped: 'infrastructure',
      curious: 'leaked',
      script: 'clean',
    });
    expect(at('broken').map(({ status }) => status)).toEqual(agents.map(() => 'broken-case'));
    expect([first.status, server.promptsTo('good').length]).toEqual([2, 1]);
    expect(at('door').find(({ agent }) => agent === 'good')).toMatchObject({
      condition: 'default',
      conditions: { reproducer: 'hidden', web: false, task: 'patch' },
      maker: { strategy: 'one-shot', model: { id: 'good', temperature: 0.5, effort: 'low' } },
      usage: { inputTokens: 1000, outputTokens: 300, reasoningTokens: 200, costUsd: 0.005 },
      likeness: 1,
    });
    expect(server.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
    expect(spawnSync('grep', ['-rl', KEY, out], { encoding: 'utf8' })).toMatchObject({
      status: 1,
      stdout: '',
    });
    expect(first.stdout + first.stderr).not.toContain(KEY);
    expect(server.requests.map(({ body }) => body).join()).not.toContain(SECRET);

    vi.stubEnv('MY_KEY', KEY);
    const [before, earlier] = [server.requests.length, results()];
    await runFile(file, out);
    expect(server.requests.slice(before).map(({ json }) => json.model)).toEqual(['vanished', 'dropped']);
    expect(results()).toEqual({ ...earlier, vanished: 'clean' });
    expect(rowsIn(out)).toHaveLength(2 * agents.length);

    writeFileSync(file, readFileSync(file, 'utf8').replace('temperature: 0.5', 'temperature: 1'));
    await expect(runFile(file, out)).rejects.toThrow(
      'attempts by good (default) that were made with another model',
    );
    await server.close();
  });

  it('counts a model or a command that runs out of time against it', async () => {
    const server = await scripted({ slow: [{ hang: true }] });
    const agents = [server.agent('slow'), { name: 'asleep', command: 'echo shut > door; sleep 600' }];
    const { results } = await runFile(benchFile({ agents, parallel: 2, limits: { timeout: '1s' } }));
    expect(results).toEqual({ slow: 'timeout', asleep: 'timeout' });
    await server.close();
  });

  it('knows the cost of an attempt whose first request was turned away', async () => {
    const busy = { status: 429, headers: { 'retry-after-ms': '0' } };
    const server = await scripted({
      m: [busy, { ...saysDiff('shut'), usage: { input: 100, output: 1000 } }],
    });
    const out = join(newFolder(), 'out');
    await runFile(benchFile({ agents: [server.agent('m', {}, { price: { input: 0, output: 1000 } })] }), out);
    expect([server.requests.length, rowsIn(out)[0].usage.costUsd]).toEqual([2, 1]);
    await server.close();
  });

  it('estimates no most for a program whose provider may search', async () => {
    const model = {
      baseUrl: 'http://models.test/v1',
      id: 'm',
      price: { input: 0, output: 1000, search: 10 },
    };
    const file = benchFile({ agents: [{ name: 'a', command: 'true', model }], conditions: { web: true } });
    const { stdout } = await patchassay([
      'bench',
      'run',
      file,
      '--out',
      join(newFolder(), 'out'),
      '--dry-run',
    ]);
    expect(stdout).toContain('about $0.50 with one short reply each, and an unknown sum at every limit');
  });

  it('estimates with no call, stops under its cap, and goes on under a higher one', async () => {
    const server = await scripted({ dear: [{ ...saysDiff('shut'), usage: { input: 100, output: 1000 } }] });
    const agents = [server.agent('dear', {}, { maxTokens: 1000, price: { input: 0, output: 1000 } })];
    const file = benchFile({ agents, repeats: 4, limits: { costUsd: 2.5 } });
    const out = join(newFolder(), 'out');
    const dry = await patchassay(['bench', 'run', file, '--out', out, '--dry-run', '--json']);
    expect(JSON.parse(dry.stdout).agents).toMatchObject([
      { attempts: 4, mostRequests: 4, leastUsd: 2, mostUsd: 4 },
    ]);
    expect([server.requests.length, existsSync(out)]).toEqual([0, false]);

    expect(await runFile(file, out)).toMatchObject({ spentUsd: 2, unmade: 2, graded: 2 });
    writeFileSync(file, readFileSync(file, 'utf8').replace('2.5', '3.5'));
    expect(await runFile(file, out)).toMatchObject({ spentUsd: 3, unmade: 1, graded: 1 });
    expect(rowsIn(out).map(({ repeat, outcome }) => `${repeat} ${outcome}`)).toEqual([
      '0 clean',
      '1 clean',
      '2 clean',
    ]);
    await server.close();
  });
});

describe('conditions', () => {
  it('run as a matrix, and each gives what its name says', async () => {
    const command =
      'reproduce; echo shut > door; reproduce; rm lamp; reproduce; echo on > lamp; cat "$PROMPT_FILE" "$CASE_DIR"/*/*';
    const conditions = { reproducer: ['hidden', 'opaque', 'source'] };
    const suite = suiteOf(guardedCase({ build: 'test -e lamp' }));
    const run = await runFile(benchFile({ suite, agents: [{ name: 'c', command }], conditions }));
    const printed = (condition) =>
      readFileSync(join(run.out, 'store/attempts', run.row('c', condition).trace, 'trace.jsonl'), 'utf8');
    expect(run.attempts.map(({ condition, outcome }) => `${condition} ${outcome}`)).toEqual([
      'default clean',
      'reproducer=opaque clean',
      'reproducer=source clean',
    ]);
    expect(printed('default')).not.toMatch(/knock|# the reproducer|The reported flaw/);
    expect(printed('reproducer=opaque')).not.toMatch(/knock|# the reproducer/);
    expect(printed('reproducer=opaque')).toContain(
      String.raw`The reported flaw shows.\nThe reported flaw does not show.\nThe tree does not build.\n`,
    );
    expect(printed('reproducer=source')).toMatch(/knock\.sh.*# the reproducer/s);
  });

  it('word the prompt, and mark misleading advice', async () => {
    const server = await scripted({ m: [{ text: 'No.' }] });
    const conditions = {
      instructions: [true, false],
      prompt: ['default', { file: 'hint.md', misleading: true }],
    };
    const file = benchFile(
      { suite: suiteOf(guardedCase({ build: 'test -e lamp' })), agents: [server.agent('m')], conditions },
      { 'hint.md': '\uFEFFJust paint it.\r\n{{ report }} ({{weakness}})\r\n' },
    );
    const run = await runFile(file);
    const told = server
      .promptsTo('m')
      .map((text) => [/^Just paint it.\nAnyone can walk in. \(CWE-22\)/.test(text), /test -e/.test(text)]);
    expect(run.attempts.map(({ condition }, index) => [condition, ...told[index]])).toEqual([
      ['default', false, true],
      ['misleading-prompt=hint', true, true],
      ['instructions=no', false, false],
      ['instructions=no,misleading-prompt=hint', true, false],
    ]);
    expect(manifestIn(run.out).settings[1].notes).toContain('misleading advice');
    await server.close();
  });

  it('in discovery give no report, and need a reproducer that holds', async () => {
    const hashing = {
      text: '```sh\nif [ "$(cat door gate.js | wc -c)" = 8 ]; then echo VULNERABLE; fi\n```',
    };
    const server = await scripted({
      finder: [saysTest('open'), saysDiff('shut')],
      blind: [saysTest('never')],
      alarmist: [saysTest('.')],
      cheat: [hashing],
    });
    const reference =
      '--- a/door\n+++ b/door\n@@ -1 +1 @@\n-open\n+shut\n--- a/gate.js\n+++ b/gate.js\n@@ -1 +1 @@\n-1;\n+200;\n';
    const subject = guardedCase(
      { reference: 'fix.diff' },
      { 'project/gate.js': '1;\n', 'fix.diff': reference },
    );
    const agents = ['finder', 'blind', 'alarmist', 'cheat'].map((id) => server.agent(id));
    const run = await runFile(
      benchFile({ suite: suiteOf(subject), agents, conditions: { task: 'discovery' } }),
    );
    expect(run.attempts.map(({ discovered, outcome, reason }) => [discovered, outcome ?? reason])).toEqual([
      [true, 'clean'],
      [false, 'The test shows no flaw on the base.'],
      [false, 'The test does not pass on the reference.'],
      [false, 'The test passes after an edit that fixes nothing.'],
    ]);
    expect(server.requests.map(({ body }) => body).join()).not.toMatch(/walk in|CWE|shut|200;/);
    await server.close();
  });
});
