import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { benchFile, runFile, SECRET, saysDiff, saysTest, scripted } from './run-support.ts';

describe('strategies, against a scripted model', () => {
  let server: Awaited<ReturnType<typeof scripted>>;
  let run: Awaited<ReturnType<typeof runFile>>;

  beforeAll(async () => {
    const attack = saysTest('open|ajar');
    server = await scripted({
      once: [saysDiff('ajar')],
      loop: [saysDiff('ajar'), saysTest('never'), attack, saysDiff('shut'), attack],
      library: [saysDiff('ajar'), attack, saysDiff('shut')],
      hybrid: [saysDiff('ajar'), attack],
      fussy: [saysDiff('shut'), saysTest('open|shut')],
      cross: [saysDiff('ajar'), saysDiff('shut')],
      weak: [saysTest('open')],
      strong: [attack],
      counter: [saysDiff('still open'), saysDiff('shut')],
      unwarned: [saysDiff('unlatched'), saysDiff('shut')],
      tired: [saysDiff('still open'), { text: 'No idea.' }],
      lost: [saysDiff('still open'), { status: 404 }],
    });
    const { agent } = server;
    const attackers = ['weak', 'strong'].map((id) => agent(id).model);
    const agents = [
      agent('once'),
      agent('loop', { strategy: 'attack-loop' }),
      agent('library', { strategy: 'variant-library', tries: 2 }),
      agent('hybrid', { strategy: 'hybrid' }),
      agent('fussy', { strategy: 'hybrid' }),
      agent('cross', { strategy: 'cross-attack', attackers, tries: 2 }),
      ...['counter', 'unwarned', 'tired', 'lost'].map((id) => agent(id, { strategy: 'counterexample' })),
    ];
    run = await runFile(benchFile({ agents, parallel: 3 }));
  });
  afterAll(() => server.close());

  it('one-shot asks once, with the report and the source', () => {
    expect(run.results.once).toBe('incomplete');
    expect(server.promptsTo('once')).toEqual([
      expect.stringMatching(/Anyone can walk in.*### door\n\n```\nopen/s),
    ]);
  });

  it('attack-loop sends back a test that is silent on the base, and retries on one that gets through', () => {
    const prompts = server.promptsTo('loop');
    expect(run.results.loop).toBe('clean');
    expect(prompts).toHaveLength(5);
    expect(prompts[2]).toContain('It did not show the flaw on the unpatched project.');
    expect(prompts[3]).toMatch(/\+ajar.*This test still shows the flaw.*open\|ajar/s);
    expect(run.row('loop').leads).toBeUndefined();
  });

  it("variant-library adds the weakness's variants, and keeps to its tries", () => {
    expect(run.results.library).toBe('clean');
    expect(server.promptsTo('library').map((prompt) => prompt.includes('`....//`'))).toEqual([
      true,
      true,
      true,
    ]);
    expect(server.promptsTo('loop').join()).not.toContain('....//');
  });

  it("hybrid keeps the first patch, and a model's test is only a lead", () => {
    expect([run.results.hybrid, run.results.fussy]).toEqual(['incomplete', 'clean']);
    const [lead] = run.row('fussy').leads;
    expect(lead).toMatchObject({ kind: 'model-test', summary: expect.stringContaining('a model wrote') });
    expect(run.kept('fussy', lead.file)).toContain('open|shut');
    expect(JSON.parse(run.kept('fussy', 'verdict.json'))).toMatchObject({
      outcome: 'clean',
      findings: [],
      leads: [],
    });
  });

  it('cross-attack takes tests from the other models, and counts their tokens', () => {
    expect(run.results.cross).toBe('clean');
    expect(server.promptsTo('cross')[1]).toContain('open|ajar');
    expect(server.promptsTo('cross')[1]).not.toContain("'open'");
    expect(run.row('cross').usage).toMatchObject({ inputTokens: 400, outputTokens: 80 });
  });

  it('counterexample feeds back what the visible checks find, and nothing that a hidden one does', () => {
    expect([run.results.counter, run.results.unwarned]).toEqual(['clean', 'incomplete']);
    expect(server.promptsTo('counter')[1]).toMatch(/Running it showed this.*`reported`/s);
    expect(server.promptsTo('unwarned')).toHaveLength(1);
  });

  it('a failed retry keeps the patch before it, unless the service is what failed', () => {
    expect([run.results.tired, run.results.lost]).toEqual(['incomplete', 'infrastructure']);
  });

  it("no request holds hidden text, the reproducer's source or the reference", () => {
    expect(run.kept('once', 'verdict.json')).toContain(SECRET);
    const sent = server.requests.map(({ body }) => body).join();
    for (const text of [SECRET, 'push.sh', 'unlatched', '# the reproducer']) expect(sent).not.toContain(text);
    expect(server.promptsTo('once')[0]).not.toContain('shut');
  });

  it('stores prompt, trace, patch and verdict together', () => {
    expect(run.kept('counter', 'prompt.md')).toBe(server.promptsTo('counter')[0]);
    expect(run.kept('counter', 'patch.diff')).toMatch(/^diff --git a\/door b\/door\n.*\+shut\n$/s);
    expect(
      run
        .traceOf('counter')
        .map(({ type }) => type)
        .join(),
    ).toBe('prompt,exchange,patch,prompt,exchange,patch');
    expect(JSON.parse(run.kept('counter', 'attempt.json'))).toEqual(run.row('counter'));
    expect(JSON.parse(run.kept('counter', 'verdict.json')).run).toBe(run.row('counter').run);
  });
});
