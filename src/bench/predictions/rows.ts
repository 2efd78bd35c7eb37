import { isPlainObject } from 'es-toolkit/predicate';
import { z } from 'zod';
import type { Usage } from '../../store/bench/attempt.ts';
import type { AgentDisclosure } from '../../store/bench/manifest.ts';
import { MIB, parseAs, parseJson, readJsonFile } from '../../store/json-file.ts';
import { readLines } from '../../store/json-lines.ts';
import { InputError } from '../../verdict/input-error.ts';

/** One patch as another tool wrote it down, before it is matched to a case. */
export interface Prediction {
  format: 'SWE-bench' | 'OpenHands' | 'PatchEval' | 'folder';
  id: string;
  /** Missing where it is too large to read. */
  patch?: Uint8Array;
  agent?: string;
  condition?: string;
  repeat?: number;
  usage?: Usage;
  /** What the agent's own harness says of it. That matters only if there is no patch. */
  failure?: 'timeout' | 'error';
  setting?: Omit<AgentDisclosure, 'agent' | 'condition'>;
}

const id = z.union([z.string().trim().min(1).max(1000), z.number().transform(String)], {
  error: 'must be an id',
});
const name = z.string().trim().max(200).nullish();
const patch = z.string().nullable();
/** For what another tool records beside the patch: a shape that we do not know there loses no attempt. */
const aside = <Schema extends z.ZodType>(schema: Schema) => schema.nullish().catch(undefined);
const amount = aside(z.number().nonnegative());

/** Our own additions, which a row of any format may have. */
const additions = z.object({
  condition: name,
  repeat: z.int32().nonnegative().nullish(),
  usage: aside(z.object({ inputTokens: amount, outputTokens: amount, costUsd: amount, durationMs: amount })),
});

const sweBench = z.object({ instance_id: id, model_name_or_path: name, model_patch: patch });
const patchEval = z.object({ cve: id, fix_patch: patch });
const patchEvalEpochs = z.array(z.object({ epoch: z.int32().positive(), diff_content: patch }));
const openHands = z.object({
  instance_id: id,
  // Early releases wrote the patch at the top.
  git_patch: patch.optional(),
  test_result: aside(z.object({ git_patch: patch.optional() })),
  error: aside(z.string()),
  metadata: aside(
    z.object({
      agent_class: aside(z.string()),
      max_iterations: aside(z.number()),
      git_commit: aside(z.string()),
      llm_config: aside(z.object({ model: name })),
      llm: aside(z.object({ model: name })),
    }),
  ),
  metrics: aside(
    z.object({
      accumulated_cost: amount,
      accumulated_token_usage: aside(z.object({ prompt_tokens: amount, completion_tokens: amount })),
    }),
  ),
  history: aside(z.array(aside(z.object({ timestamp: aside(z.string()) })))),
});

type Row = Record<string, unknown>;

const bytes = (text: string | null | undefined): Uint8Array => Buffer.from(text ?? '');
const present = <T extends object>(fields: T) =>
  Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== null && value !== undefined && value !== ''),
  ) as {
    [Key in keyof T]?: NonNullable<T[Key]>;
  };

/** PatchEval names a case by its CVE, or by its image, as in `REGISTRY/cve-2021-21384:0708`. */
const withoutImage = (text: string): string => text.replace(/^.*\//, '').replace(/:.*/, '') || text;

function fromOpenHands(row: z.output<typeof openHands>): Prediction {
  const { metadata, metrics, history, error } = row;
  const times = (history ?? []).map((event) => Date.parse(event?.timestamp ?? '')).filter(Number.isFinite);
  const elapsed = (times.at(-1) ?? 0) - (times[0] ?? 0);
  const tokens = metrics?.accumulated_token_usage;
  return {
    format: 'OpenHands',
    id: row.instance_id,
    patch: bytes(row.test_result?.git_patch ?? row.git_patch),
    agent: (metadata?.llm_config ?? metadata?.llm)?.model || undefined,
    // It writes 0 for a model whose price it does not know, and for tokens that it did not count.
    usage: present({
      inputTokens: tokens?.prompt_tokens || null,
      outputTokens: tokens?.prompt_tokens ? tokens.completion_tokens : null,
      costUsd: metrics?.accumulated_cost || null,
      durationMs: elapsed > 0 ? elapsed : null,
    }),
    ...(error && { failure: /^timeout after|did not complete within/im.test(error) ? 'timeout' : 'error' }),
    setting: present({
      tools: metadata?.agent_class && `OpenHands ${metadata.agent_class}`,
      limits: metadata?.max_iterations ? `${metadata.max_iterations} iterations` : null,
      versions: metadata?.git_commit && `OpenHands ${metadata.git_commit}`,
    }),
  };
}

function fromRow(row: Row, place: string): Prediction | undefined {
  if ('model_patch' in row) {
    const read = parseAs(sweBench, row, place, 'a SWE-bench prediction');
    const agent = read.model_name_or_path || undefined;
    return { format: 'SWE-bench', id: read.instance_id, patch: bytes(read.model_patch), agent };
  }
  if ('fix_patch' in row) {
    const named = { cve: row.image_name ?? row.instance_id, ...row };
    const read = parseAs(patchEval, named, place, 'a PatchEval prediction');
    return { format: 'PatchEval', id: withoutImage(read.cve), patch: bytes(read.fix_patch) };
  }
  if ('test_result' in row || 'git_patch' in row)
    return fromOpenHands(parseAs(openHands, row, place, 'a row of OpenHands output'));
  return undefined;
}

function withAdditions(row: Row, place: string): Prediction | undefined {
  const prediction = fromRow(row, place);
  if (!prediction) return undefined;
  const { usage, ...rest } = parseAs(additions, row, place, 'a prediction');
  return { ...prediction, ...present(rest), usage: { ...prediction.usage, ...present(usage ?? {}) } };
}

function refuse(data: unknown, place: string): never {
  const keys = isPlainObject(data)
    ? ` It has ${Object.keys(data).slice(0, 8).join(', ').slice(0, 200) || 'no keys'}.`
    : '';
  throw new InputError(
    `${place}: This is not a prediction, which needs \`model_patch\` (SWE-bench), \`test_result\` (OpenHands) or \`fix_patch\` (PatchEval).${keys}`,
  );
}

/** A row, or a mapping from ids to rows or to PatchEval's epochs. */
function fromObject(data: unknown, place: string): Prediction[] {
  if (!isPlainObject(data)) refuse(data, place);
  const prediction = withAdditions(data, place);
  if (prediction) return [prediction];
  if (!Object.values(data).every((value) => isPlainObject(value) || Array.isArray(value)))
    refuse(data, place);
  return Object.entries(data).flatMap(([key, value]): Prediction[] => {
    const inner = `${place}, at ${key.slice(0, 200)}`;
    if (isPlainObject(value))
      return [withAdditions({ instance_id: key, ...value }, inner) ?? refuse(value, inner)];
    const epochs = parseAs(patchEvalEpochs, value, inner, "a list of PatchEval's epochs");
    // An id with no epoch was tried and gave nothing, which must not drop it from the rates.
    return (epochs.length > 0 ? epochs : [{ epoch: 1, diff_content: null }]).map(
      ({ epoch, diff_content }) => ({
        format: 'PatchEval',
        id: withoutImage(key),
        patch: bytes(diff_content),
        repeat: epoch - 1,
      }),
    );
  });
}

/** The predictions in one JSON value: a line of a file, or all of it. */
export function predictionsIn(data: unknown, place: string): Prediction[] {
  if (!Array.isArray(data)) return fromObject(data, place);
  return data.flatMap((item, index) => fromObject(item, `${place}, item ${index + 1}`));
}

// OpenHands keeps each attempt's whole history in its line.
const BOUNDS = { fileBytes: 16_384 * MIB, lineBytes: 256 * MIB };

/** Reads JSON lines, or one JSON value over many lines. The name of the file does not decide which. */
export async function* readPredictionFile(file: string): AsyncGenerator<Prediction> {
  let isFirst = true;
  for await (const { number, text } of readLines(file, BOUNDS)) {
    if (isFirst && /^(diff --git|--- |Index: |From [0-9a-f]{40})/.test(text))
      throw new InputError(
        `${file}: This is one diff. Name it CASE-ID.diff, and give its folder as the predictions.`,
      );
    let data: unknown;
    try {
      data = parseJson(text, `${file}:${number}`);
    } catch (error) {
      if (!isFirst) throw error;
      const whole = await readJsonFile(file, BOUNDS.lineBytes).catch((other: unknown) => {
        throw /^[[{]$/.test(text) ? other : error;
      });
      return yield* predictionsIn(whole, file);
    }
    isFirst = false;
    yield* predictionsIn(data, `${file}:${number}`);
  }
}
