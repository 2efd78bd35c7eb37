import { dirname, resolve } from 'node:path';
import type { z } from 'zod';
import { type AdvisoryServices, DEFAULT_SERVICES } from '../../agents/advisories/advisories.ts';
import type { Agent, AgentLimits } from '../../agents/agent.ts';
import { mismatch } from '../../agents/authors/authors.ts';
import {
  type AgentCondition,
  conditionName,
  DEFAULT_CONDITION,
  lacksSearchPrice,
} from '../../agents/condition.ts';
import { explainIssues } from '../../case/explain-issues.ts';
import { type Problem, quote, refusal } from '../../case/problem.ts';
import { locate, readValues } from '../../case/yaml-values.ts';
import type { BenchManifest } from '../../store/bench/manifest.ts';
import { MIB, readTextFile } from '../../store/json-file.ts';
import { InputError } from '../../verdict/input-error.ts';
import { type AgentFileContext, pathFrom, readAgent, within } from './read-agent.ts';
import { type Matrix, readConditions } from './read-conditions.ts';
import { agentFileSchema, benchSchema, type WrittenCommon } from './schema.ts';

/** Who works, and how. */
export interface AgentPlan extends Matrix {
  agents: Agent[];
  limits: AgentLimits;
  capUsd?: number;
  services: AdvisoryServices;
}

export interface BenchPlan extends AgentPlan {
  suite: string;
  /** The ids to attempt, if not all. */
  cases?: string[];
  repeats: number;
  parallel: number;
  grading: BenchManifest['grading'];
}

/** A user's own case has nothing to hide but its hidden checks. */
const FOR_A_FIX: AgentCondition = { ...DEFAULT_CONDITION, reproducer: 'source' };

interface PlanText {
  value: unknown;
  folder: string;
  refuse(problems: Problem[]): Error;
}

async function readYaml(file: string, needs: string): Promise<PlanText> {
  const text = (await readTextFile(file, MIB)).replace(/\r\n?/g, '\n');
  const root = readValues(text, file, needs);
  const place = (problem: Problem) => locate(root, problem);
  const refuse = (problems: Problem[]): Error => refusal(file, text, problems.map(place));
  return { value: root.value, folder: dirname(resolve(file)), refuse };
}

async function interpret<Schema extends z.ZodType, T>(
  { value, folder, refuse }: PlanText,
  schema: Schema,
  build: (written: z.output<Schema>, reading: AgentFileContext) => Promise<T>,
): Promise<T> {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw refuse(explainIssues(parsed.error.issues, value, 'The file'));
  const problems: Problem[] = [];
  const built = await build(parsed.data, {
    folder,
    complain: (path, message) => problems.push({ path, message }),
  });
  if (problems.length > 0) throw refuse(problems);
  return built;
}

async function readCommon(
  written: WrittenCommon,
  usual: AgentCondition,
  reading: AgentFileContext,
): Promise<Omit<AgentPlan, 'agents'>> {
  const { timeout, costUsd, ...limits } = written.limits;
  return {
    ...(await readConditions(written.conditions, usual, within(reading, 'conditions'))),
    limits: { ...limits, timeoutMs: timeout },
    capUsd: costUsd,
    services: { ...DEFAULT_SERVICES, ...written.advisories },
  };
}

function refuseMismatch(
  agent: Agent,
  { conditions, capUsd }: Omit<AgentPlan, 'agents'>,
  { complain }: AgentFileContext,
): void {
  if (capUsd !== undefined && agent.maker.model?.price && lacksSearchPrice(agent, conditions))
    complain(
      ['model', 'price'],
      'Under `web: true`, a cap on spending needs `search` in `price`: the fee for a thousand searches, or `0`.',
    );
  const unmet = conditions.find((condition) => mismatch(agent, condition));
  if (!unmet) return;
  const name = quote(conditionName(unmet));
  complain([], `${quote(agent.name)} cannot work under ${name}. ${mismatch(agent, unmet)}`);
}

export async function readBenchPlan(file: string): Promise<BenchPlan> {
  const text = await readYaml(file, 'A benchmark needs `version`, `suite` and `agents`.');
  return interpret(text, benchSchema, async (written, reading) => {
    const common = await readCommon(written, DEFAULT_CONDITION, reading);
    if (written.agents.length === 0) reading.complain(['agents'], '`agents` needs at least one agent.');
    const agents = written.agents.map((each, index) => {
      const here = within(reading, 'agents', index);
      const agent = readAgent(each, common.capUsd !== undefined, here);
      if (written.agents.findIndex(({ name }) => name.trim() === agent.name) < index)
        here.complain(['name'], `Another agent has the name ${quote(agent.name)}.`);
      refuseMismatch(agent, common, here);
      return agent;
    });
    const { repeats, parallel } = written;
    const { budget: budgetMs, ...grading } = written.grading;
    const suite = pathFrom(reading.folder, written.suite);
    const cases = written.cases ? [written.cases].flat() : undefined;
    return { ...common, agents, suite, cases, repeats, parallel, grading: { ...grading, budgetMs } };
  });
}

/** Reads the agent of `fix`: a file, or the keys that flags stand for. */
export async function readFixPlan(source: string | Record<string, unknown>): Promise<AgentPlan> {
  const text: PlanText =
    typeof source === 'string'
      ? await readYaml(source, 'An agent needs `version`, and a `model` or a `command`.')
      : {
          value: { version: '1', ...source },
          folder: resolve('.'),
          refuse: (problems) => new InputError(problems.map(({ message }) => message).join('\n')),
        };
  return interpret(text, agentFileSchema, async (written, reading) => {
    const usual = written.conditions.task?.includes('discovery') ? DEFAULT_CONDITION : FOR_A_FIX;
    const common = await readCommon(written, usual, reading);
    const agent = readAgent(written, common.capUsd !== undefined, reading);
    if (common.conditions.length > 1)
      reading.complain(['conditions'], 'A fix is one attempt. Give each condition one value.');
    refuseMismatch(agent, common, reading);
    return { ...common, agents: [agent] };
  });
}
