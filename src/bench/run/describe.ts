import type { Agent, AgentLimits, Model } from '../../agents/agent.ts';
import { type AgentCondition, conditionName } from '../../agents/condition.ts';
import { DEFAULT_TEMPLATE } from '../../agents/prompts/template.ts';
import type { Attempt, MakerRecord, ModelRecord } from '../../store/bench/attempt.ts';
import type { AgentDisclosure } from '../../store/bench/manifest.ts';
import { VERSION } from '../../verify/version.ts';
import { sha256 } from '../../workspace/cache.ts';

const modelRecord = ({ api, id, temperature, effort, maxTokens, contextTokens }: Model): ModelRecord => ({
  api,
  id,
  temperature: temperature ?? null,
  effort: effort ?? null,
  maxTokens,
  contextTokens,
});

/** What each row says of how it was made. It has no address, price or key, so those may change between runs. */
export function provenance(
  { maker, strategy, tries, attackers, env }: Agent,
  { prompt, ...axes }: AgentCondition,
  { timeoutMs, steps }: AgentLimits,
): Pick<Attempt, 'maker' | 'conditions' | 'madeWith'> {
  const record: MakerRecord = {
    kind: maker.kind === 'preset' ? maker.preset : maker.kind,
    strategy,
    tries,
    ...(maker.model && { model: modelRecord(maker.model) }),
    ...(attackers.length > 0 && { attackers: attackers.map(modelRecord) }),
  };
  const conditions = { ...axes, prompt: prompt?.name ?? 'default', misleading: prompt?.misleading ?? false };
  const rest = [
    maker.kind === 'command' && maker.command,
    Object.entries(env).sort(),
    prompt?.text,
    timeoutMs,
    steps,
  ];
  return { maker: record, conditions, madeWith: sha256(JSON.stringify([record, rest])).slice(0, 16) };
}

function describeModel({ id, api, temperature, effort, maxTokens }: Model): string {
  const settings = `temperature ${temperature ?? 'not set'}, effort ${effort ?? 'not set'}`;
  return `${id} (${api}): ${settings}, at most ${maxTokens} tokens a reply`;
}

function describeTools({ maker }: Agent, { run }: AgentCondition): string {
  if (maker.kind === 'command') return `The command: ${maker.command}`;
  if (maker.kind === 'preset') return `Those of ${maker.preset}${run ? '' : ', with no shell'}`;
  return maker.kind === 'tools'
    ? `read, search, edit${run ? ', run' : ''}`
    : 'None. The prompt quotes the source.';
}

/** The same, for the disclosure page. */
export function disclose(
  agent: Agent,
  condition: AgentCondition,
  { timeoutMs, steps }: AgentLimits,
): AgentDisclosure {
  const { prompt, web, history, reproducer, instructions, advisory, task } = condition;
  const { maker, attackers, strategy, tries } = agent;
  return {
    agent: agent.name,
    condition: conditionName(condition),
    prompt: prompt?.text ?? DEFAULT_TEMPLATE,
    tools: describeTools(agent, condition),
    network: web ? "The web, and the provider's web tools" : 'None, but for its model',
    history: history ? 'The commits up to the base' : 'One commit, of the base',
    limits: `For each prompt, ${timeoutMs / 1000} s and ${steps} requests. At most ${tries} ${tries === 1 ? 'patch' : 'patches'}.`,
    versions: [
      `patchassay ${VERSION}`,
      ...(maker.model ? [describeModel(maker.model)] : []),
      ...attackers.map((each) => `Attacker: ${describeModel(each)}`),
    ].join('\n'),
    notes: [
      ...(prompt?.misleading ? ['The prompt gives misleading advice on purpose.'] : []),
      `Task: ${task}. Strategy: ${strategy}. Reproducer: ${reproducer}. Advisory: ${advisory}.`,
      `Build instructions: ${instructions ? 'given' : 'none'}.`,
    ].join('\n'),
  };
}
