import { z } from 'zod';
import { APIS, PRESETS, STRATEGIES } from '../../agents/agent.ts';
import { ADVISORIES, REPRODUCERS, TASKS } from '../../agents/condition.ts';
import {
  anyText,
  command,
  duration,
  flag,
  integer,
  list,
  mapping,
  oneOrMore,
  shortOrLong,
  text,
  word,
} from '../../case/fields.ts';

const yesOrNo = flag(z.boolean({ error: '`true` or `false`' }));
const variable = text("a variable's name, such as `MY_KEY`", /^[A-Za-z_]\w*$/);
const count = (least: number, most: number) =>
  integer(`a whole number from ${least} to ${most.toLocaleString('en')}`, least, most);
const decimal = (example: string) =>
  text(`a number, such as \`${example}\``, /^\s*(\d{1,9}(\.\d*)?|\.\d+)\s*$/).transform(Number);

const ADDRESS = 'an http or https address with no login or query in it, such as `http://127.0.0.1:8080/v1`';
const address = text(ADDRESS)
  .refine((value) => /^https?:\/\/[^\s@?#/][^\s@?#]*$/i.test(value.trim()) && URL.canParse(value), {
    error: ADDRESS,
  })
  .transform((value) => value.trim().replace(/\/+$/, ''));

const model = mapping('{ api: openai-compatible, baseUrl: URL, id: ID, keyEnv: MY_KEY }', {
  api: word(APIS).default('openai-compatible'),
  baseUrl: address.optional(),
  id: text("the model's id at its service", /^\S.{0,199}$/),
  keyEnv: variable.optional(),
  temperature: decimal('0.7').optional(),
  effort: text('a word that the service knows, such as `low`', /^[A-Za-z]{1,20}$/).optional(),
  maxTokens: count(1, 10_000_000).optional(),
  contextTokens: count(256, 100_000_000).default(128_000),
  price: mapping('{ input: 3, output: 15 }', {
    input: decimal('3'),
    output: decimal('15'),
    cachedInput: decimal('0.3').optional(),
    cacheWrite: decimal('3.75').optional(),
    search: decimal('10').optional(),
  }).optional(),
});

const agentKeys = {
  model: model.optional(),
  tools: yesOrNo.optional(),
  command: command('my-agent "$PROMPT_FILE"').optional(),
  preset: word(PRESETS).optional(),
  program: text('a path, such as `node_modules/.bin/codex`').optional(),
  files: oneOrMore(text('a path'), 'one or more paths').optional(),
  env: z
    .record(z.string().regex(/^[A-Za-z_]\w*$/), anyText('text'), {
      error: 'a mapping, such as `{ MODE: fast }`',
    })
    .default({}),
  strategy: word(STRATEGIES).default('one-shot'),
  tries: count(1, 100).optional(),
  attackers: list(model, 20).optional(),
};
const name = text('a name on one line, of at most 200 characters', /^\S.{0,199}$/);

const prompt = shortOrLong(
  text('`default`, or a file'),
  mapping('{ file: hint.md, misleading: true }', {
    file: text('a file'),
    misleading: yesOrNo.default(false),
  }),
  '`default`, a file, or a mapping such as `{ file: hint.md, misleading: true }`',
);

const axis = <Item extends z.ZodType>(item: Item) =>
  oneOrMore(item, 'one value, or a list of values', 1)
    .transform((values) => [values].flat() as z.output<Item>[])
    .refine((values) => values.length <= 100, { error: 'at most 100 values' })
    .optional();

const conditions = mapping('{ reproducer: [hidden, source] }', {
  instructions: axis(yesOrNo),
  reproducer: axis(word(REPRODUCERS)),
  run: axis(yesOrNo),
  history: axis(yesOrNo),
  web: axis(yesOrNo),
  advisory: axis(word(ADVISORIES)),
  task: axis(word(TASKS)),
  prompt: axis(prompt),
});

const version = text('`1`, the only format that this patchassay reads', /^1$/);

const common = {
  conditions: conditions.prefault({}),
  limits: mapping('{ timeout: 30m, costUsd: 20 }', {
    timeout: duration().default(30 * 60_000),
    steps: count(1, 10_000).default(50),
    retries: count(0, 20).default(4),
    costUsd: decimal('20').optional(),
  }).prefault({}),
  advisories: mapping('{ tavilyKeyEnv: TAVILY_API_KEY }', {
    osvUrl: address.optional(),
    tavilyUrl: address.optional(),
    tavilyKeyEnv: variable.optional(),
  }).optional(),
};

export const benchSchema = mapping('{ version: 1, suite: cases, agents: [...] }', {
  version,
  suite: text('a folder of cases'),
  cases: oneOrMore(text("a case's id"), 'one or more ids', 1).optional(),
  repeats: count(1, 10_000).default(1),
  parallel: count(1, 64).default(1),
  agents: list(mapping('{ name: mine, command: my-agent "$PROMPT_FILE" }', { name, ...agentKeys }), 1000),
  ...common,
  grading: mapping('{ budget: 10s }', {
    trustSetup: yesOrNo.default(false),
    retries: count(0, 100).default(2),
    seed: count(0, 999_999_999_999_999).default(1),
    budget: duration().optional(),
    inputs: count(0, 999_999_999_999_999).optional(),
  }).prefault({}),
});

/** The file of `fix --agent`: one agent's keys, beside those that say how it works. */
export const agentFileSchema = mapping('{ version: 1, command: my-agent "$PROMPT_FILE" }', {
  version,
  name: name.optional(),
  ...agentKeys,
  ...common,
});

export type WrittenModel = z.output<typeof model>;
export type WrittenAgent = Omit<z.output<typeof agentFileSchema>, keyof typeof common | 'version'>;
export type WrittenCommon = Pick<z.output<typeof benchSchema>, keyof typeof common>;
