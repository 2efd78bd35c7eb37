import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { predictionsIn, readPredictionFile } from '../../src/bench/predictions/rows.ts';
import { type Naming, takeIn } from '../../src/bench/predictions/take-in.ts';
import { MAX_PATCH_BYTES } from '../../src/patch/limits.ts';
import { patchFile } from '../../src/store/bench/layout.ts';
import { InputError } from '../../src/verdict/input-error.ts';
import { newFolder, write } from '../support/cases.ts';
import { fileOf, linesOf, sweRow } from './grade-support.ts';

const IDS = ['a', 'b', 'CVE-2020-1'];

/** Each attempt as `CASE AGENT REPEAT PATCH`, with its status where it has no patch. */
async function take(paths: string | string[], naming: Naming = {}) {
  const out = newFolder();
  const taken = await takeIn([paths].flat(), IDS, naming, out);
  const told = taken.attempts.map(({ case: id, agent, repeat, patchSha256, ownStatus }) =>
    [id, agent, repeat, patchSha256 ? readFileSync(patchFile(out, patchSha256), 'utf8') : ownStatus].join(
      ' ',
    ),
  );
  return { ...taken, told };
}

describe('a file of predictions', () => {
  const rows = [sweRow('a', 'A'), sweRow('b', 'B')];
  const keyed = Object.fromEntries(rows.map(({ instance_id, ...rest }) => [instance_id, rest]));

  it.for([
    ['lines', rows.map((row) => JSON.stringify(row)).join('\n')],
    ['lines from Windows', `\uFEFF${rows.map((row) => JSON.stringify(row)).join('\r\n\r\n')}\r\n`],
    ['a list on one line', JSON.stringify(rows)],
    ['an indented list', JSON.stringify(rows, null, 2)],
    ['a mapping from ids', JSON.stringify(keyed, null, 2)],
  ] as const)("reads SWE-bench's as %s", async ([, text]) => {
    expect((await take(fileOf(text))).told).toEqual(['a m 0 A', 'b m 0 B']);
  });

  it("reads OpenHands' patch, usage and setting, and none of its error's words", async () => {
    const solved = {
      instance_id: 'a',
      test_result: { git_patch: 'A' },
      metadata: { agent_class: 'CodeActAgent', max_iterations: 50, llm_config: { model: 'm' } },
      metrics: { accumulated_cost: 0, accumulated_token_usage: { prompt_tokens: 90, completion_tokens: 7 } },
      history: [{ timestamp: '2025-01-01T10:00:00' }, { timestamp: '2025-01-01T10:00:03' }],
    };
    const stopped = { instance_id: 'b', test_result: {}, metadata: null, error: 'Timeout after 60s: SECRET' };
    const early = { instance_id: 'CVE-2020-1', git_patch: 'C' };
    const { told, attempts, settings } = await take(linesOf(solved, stopped, early));
    expect(told).toEqual(['a m 0 A', 'b m 0 timeout', 'CVE-2020-1 m 0 C']);
    expect(attempts[0]?.usage).toEqual({ inputTokens: 90, outputTokens: 7, durationMs: 3000 });
    expect(settings[0]).toMatchObject({ tools: 'OpenHands CodeActAgent', limits: '50 iterations' });
    expect(JSON.stringify(attempts)).not.toContain('SECRET');
  });

  it.for([{ cve: 'CVE-2020-1' }, { cve: 'cve-2020-1' }, { image_name: 'images.test/all/cve-2020-1:0708' }])(
    "reads PatchEval's, named by %j",
    async (name) => {
      expect((await take(linesOf({ ...name, fix_patch: 'C' }))).told).toEqual(['CVE-2020-1 preds 0 C']);
    },
  );

  it("reads PatchEval's epochs as repeats, and no epoch as no patch", async () => {
    const epochs = [
      { epoch: 1, diff_content: null },
      { epoch: 2, diff_content: 'A' },
    ];
    const { told } = await take(linesOf([{ a: epochs }, { b: [] }]));
    expect(told).toEqual(['a preds 0 no-patch', 'a preds 1 A', 'b preds 0 no-patch']);
  });

  it('names null patches, unknown ids and duplicates', async () => {
    const file = linesOf(
      sweRow('a', 'first'),
      sweRow('b', null),
      sweRow('CVE-2020-1', ' \n'),
      sweRow('z', 'Z'),
      sweRow('a', 'last'),
    );
    const { told, intakes } = await take(file);
    expect(told).toEqual(['a m 0 last', 'b m 0 no-patch', 'CVE-2020-1 m 0 no-patch']);
    expect(intakes).toMatchObject([
      { predictions: 5, nullPatches: ['b', 'CVE-2020-1'], unknownIds: ['z'], duplicates: ['a'] },
    ]);
  });

  it("takes a later file as the agent's next repeat, and as the same one if no case is shared", async () => {
    const files = [linesOf(sweRow('a', '1')), linesOf(sweRow('a', '2')), linesOf(sweRow('b', '3'))];
    expect((await take(files, { agent: 'x', repeat: 4 })).told).toEqual(['a x 4 1', 'a x 5 2', 'b x 4 3']);
  });

  it.for([
    ['nothing', () => fileOf('\n'), /holds no prediction/],
    ['a diff', () => fileOf('diff --git a/x b/x\n'), /This is one diff/],
    ['a torn line', () => fileOf(`${JSON.stringify(rows[0])}\n{"instance_id": "b`), /:2: This is not JSON/],
    ['instances', () => linesOf({ instance_id: 'a', patch: 'A' }), /:1: .*It has instance_id, patch/],
    ['a patch that is no text', () => linesOf({ ...rows[0], model_patch: 5 }), /model_patch/],
    ['a repeat past counting', () => linesOf({ ...rows[0], repeat: 2 ** 53 - 1 }), /repeat/],
    ['no name for the agent', () => fileOf('{"cve":"a","fix_patch":""}', '.jsonl'), /with --agent/],
  ] as const)('refuses %s', async ([, file, says]) => {
    await expect(take(file())).rejects.toThrow(says);
  });

  it('refuses to merge two agents under one name', async () => {
    const file = linesOf(sweRow('a', 'A', 'one'), sweRow('a', 'B', 'other'));
    await expect(take(file, { agent: 'x' })).rejects.toThrow(/--agent would merge them/);
  });

  it('gives back every patch, whatever its text and the layout', async () => {
    const patches = fc.array(fc.string({ unit: 'binary' }), { minLength: 1, maxLength: 4 });
    const property = fc.asyncProperty(patches, fc.constantFrom('lines', 0, 2), async (texts, layout) => {
      const given = texts.map((text, index) => sweRow(`c${index}`, text));
      const file = layout === 'lines' ? linesOf(...given) : fileOf(JSON.stringify(given, null, layout));
      const read = [];
      for await (const { id, patch = [] } of readPredictionFile(file))
        read.push(sweRow(id, Buffer.from(patch).toString()));
      expect(read).toEqual(given);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('reads any JSON as predictions with ids, or refuses it as bad input', () => {
    const keys = 'instance_id model_patch cve fix_patch test_result git_patch metadata history usage epoch';
    const value = fc.oneof(fc.string(), fc.jsonValue({ maxDepth: 2 }));
    const row = fc.dictionary(fc.constantFrom(...keys.split(' ')), value, { maxKeys: 4 });
    const data = fc.oneof(value, row, fc.array(row), fc.dictionary(fc.string({ minLength: 1 }), row));
    const property = fc.property(data, (each) => {
      try {
        return predictionsIn(each, 'here').every(({ id, patch }) => id && patch instanceof Uint8Array);
      } catch (error) {
        return error instanceof InputError && error.message.startsWith('here');
      }
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe('a folder of diffs', () => {
  it('gives agents and repeats by its folders', async () => {
    const files = { 'x/a.diff': 'A', 'x/z.diff': 'Z', 'y/b/10.patch': 'ten', 'y/b/2.patch': 'two' };
    const { told, intakes } = await take(
      write(newFolder(), { ...files, 'x/notes.txt': '', 'x/._a.diff': '' }),
    );
    expect(told).toEqual(['a x 0 A', 'b y 0 two', 'b y 1 ten']);
    expect(intakes[0]?.unknownIds).toEqual(['x/z.diff']);
  });

  it('counts an oversized diff against its agent, and reads the rest', async () => {
    const folder = write(newFolder(), { 'x/a.diff': '', 'x/b.diff': 'B' });
    truncateSync(join(folder, 'x/a.diff'), MAX_PATCH_BYTES + 1);
    const { told, attempts } = await take(folder);
    expect(told).toEqual(['a x 0 no-patch', 'b x 0 B']);
    expect(attempts[0]?.ownReason).toMatch(/over the limit/);
  });
});
