import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Agent, Maker, Model } from '../../agents/agent.ts';
import type { Path } from '../../case/problem.ts';
import type { WrittenAgent, WrittenModel } from './schema.ts';

const ANTHROPIC_URL = 'https://api.anthropic.com/v1';
const USUAL_REPLY_TOKENS = 8192;
const USUAL_TRIES = 3;

/** What the readers of one file share. */
export interface AgentFileContext {
  folder: string;
  /** Notes a problem with the value at this path. The file is refused once all are known. */
  complain(path: Path, message: string): void;
}

export const pathFrom = (folder: string, path: string): string =>
  resolve(folder, path.replace(/^~(?=\/|$)/, homedir));

export const within = (
  { folder, complain }: AgentFileContext,
  ...start: PropertyKey[]
): AgentFileContext => ({
  folder,
  complain: (path, message) => complain([...start, ...path], message),
});

function readModel(written: WrittenModel, isCapped: boolean, { complain }: AgentFileContext): Model {
  const { api, contextTokens } = written;
  const { baseUrl = api === 'anthropic' ? ANTHROPIC_URL : '' } = written;
  const { maxTokens = Math.min(USUAL_REPLY_TOKENS, Math.floor(contextTokens / 4)) } = written;
  if (!baseUrl) complain([], '`baseUrl` is missing. Give an address such as `http://127.0.0.1:8080/v1`.');
  if (/\/(chat\/completions|responses|messages)$/.test(baseUrl))
    complain(
      ['baseUrl'],
      '`baseUrl` must end before the name of the call, as in `http://127.0.0.1:8080/v1`.',
    );
  if (maxTokens >= contextTokens)
    complain(['maxTokens'], '`maxTokens` must be less than `contextTokens`, which holds the prompt too.');
  if (isCapped && !written.price)
    complain(
      [],
      "A cap on spending needs each model's `price`. For a free one, it is `{ input: 0, output: 0 }`.",
    );
  return { ...written, baseUrl, maxTokens, effort: written.effort?.toLowerCase() };
}

function readMaker(
  written: WrittenAgent,
  model: Model | undefined,
  { folder, complain }: AgentFileContext,
): Maker {
  const { command, preset, program, tools, files, env } = written;
  if (command && preset) complain(['preset'], 'An agent has a `command` or a `preset`, and not both.');
  if (program && !preset)
    complain(['program'], '`program` says where a `preset` is installed, and needs one.');
  if (tools !== undefined && (command || preset))
    complain(['tools'], '`tools` is for a model alone. A program has its own.');
  if (!command && !preset && (files || Object.keys(env).length > 0))
    complain([files ? 'files' : 'env'], '`files` and `env` are for a `command` or a `preset`.');
  if (command) return { kind: 'command', command, model };
  if (!model) {
    complain([], preset ? 'A `preset` needs a `model`.' : 'An agent needs a `model` or a `command`.');
    return { kind: 'command', command: '' };
  }
  if (!preset) return { kind: tools ? 'tools' : 'reply', model };
  return {
    kind: 'preset',
    preset,
    model,
    program: program?.includes('/') ? pathFrom(folder, program) : program,
  };
}

export function readAgent(written: WrittenAgent, isCapped: boolean, reading: AgentFileContext): Agent {
  const { strategy, tries, env, files = [], attackers = [] } = written;
  const { folder, complain } = reading;
  const model = written.model && readModel(written.model, isCapped, within(reading, 'model'));
  if ((strategy === 'cross-attack') !== attackers.length > 0)
    complain(
      [written.attackers ? 'attackers' : 'strategy'],
      '`cross-attack` needs `attackers`, a list of models, and no other strategy has any.',
    );
  const hasOneTry = strategy === 'one-shot' || strategy === 'hybrid';
  if (hasOneTry && (tries ?? 1) > 1)
    complain(['tries'], `\`${strategy}\` hands in its first patch, so it has no \`tries\`.`);
  return {
    name: written.name?.trim() ?? written.preset ?? model?.id ?? 'command',
    maker: readMaker(written, model, reading),
    files: [files].flat().map((path) => pathFrom(folder, path)),
    env,
    folder,
    strategy,
    tries: hasOneTry ? 1 : (tries ?? USUAL_TRIES),
    attackers: attackers.map((each, index) => readModel(each, isCapped, within(reading, 'attackers', index))),
  };
}
