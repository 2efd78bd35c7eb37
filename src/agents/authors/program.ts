import { join } from 'node:path';
import { memoize } from 'es-toolkit/function';
import { mapValues } from 'es-toolkit/object';
import { shellWord } from '../../languages/common/shell.ts';
import { describeEnding, succeeded } from '../../workspace/endings.ts';
import { withOwnLayers } from '../../workspace/workspace.ts';
import { type Agent, modelsOf } from '../agent.ts';
import type { AgentCondition } from '../condition.ts';
import { openGateway } from '../gateway/gateway.ts';
import { redact, secretsIn } from '../keys.ts';
import { PRESET_BY_NAME } from '../presets/presets.ts';
import { type AgentJob, type Work, work } from '../workspace/work.ts';
import type { AttemptFailure, Author, AuthorContext, AuthorResult } from './author.ts';
import { type ProgramPlan, planProgram, refusal } from './program-plan.ts';
import { coversOf, type HostFilesSurvey, mountsOf, survey } from './program-view.ts';

/** Why a program cannot be held to a condition. */
export function cannotMeet({ maker }: Agent, condition: AgentCondition): string | undefined {
  if (condition.run) return undefined;
  if (maker.kind === 'command') return 'Nothing can keep a `command` from running code.';
  if (maker.kind === 'preset' && PRESET_BY_NAME[maker.preset].readsByShell)
    return `\`${maker.preset}\` reads files through its shell, so nothing can keep it from running code.`;
  return undefined;
}

function commandOf(agent: Agent): string {
  const { name, maker } = agent;
  if (maker.kind === 'command') return maker.command;
  if (maker.kind !== 'preset') throw new Error(`Agent \`${name}\` is not a program.`);
  const { apis, program } = PRESET_BY_NAME[maker.preset];
  if (!apis.includes(maker.model.api))
    throw refusal(agent, `\`${maker.preset}\` needs a model with \`api: ${apis[0]}\`.`);
  return shellWord(maker.program ?? program);
}

const surveyAll = ({ shown }: ProgramPlan, secrets: string[]): Promise<HostFilesSurvey[]> =>
  Promise.all(shown.map((path) => survey(path, secrets)));

/** Finds, before any attempt, what would make them all fail. A dry run may have no keys yet. */
async function refuseUnfit(agent: Agent, plan: ProgramPlan): Promise<void> {
  const keys = secretsIn(
    modelsOf(agent).flatMap(({ keyEnv }) => (keyEnv && process.env[keyEnv] ? keyEnv : [])),
  );
  const surveys = await surveyAll(plan, keys).catch((error: unknown) => {
    throw error instanceof RangeError ? refusal(agent, error.message) : error;
  });
  const texts = [plan.command, ...Object.values(agent.env)];
  if (texts.some((text) => redact(text, keys) !== text))
    throw refusal(
      agent,
      'its `command` or `env` holds a key. It needs none: the gateway adds the key outside.',
    );
  const bare = surveys.find(({ covered }) => covered.includes('.'));
  if (bare)
    throw refusal(agent, `${bare.target} cannot be shown to it, as it holds a key or is no plain file.`);
}

/** Clients refuse to start with no key. The gateway puts the real one in its place. */
const PLACEHOLDER_KEY = 'patchassay-placeholder';
/** What the usual clients read. The addresses are known only inside, so a line of shell sets them. */
const SET_ADDRESSES = 'export OPENAI_BASE_URL="$GATEWAY_URL" ANTHROPIC_BASE_URL="$GATEWAY_URL"\n';

/** Some clients add `/v1` to their address, and a model's `baseUrl` has its version already. */
const withoutVersion = (request: Request): Request =>
  new Request(request.url.replace(/^http:\/\/gateway\/v1\//, 'http://gateway/'), request);

function jobOf(
  { maker, env }: Agent,
  plan: ProgramPlan,
  { agentWorkspace, secrets }: AuthorContext,
): Omit<AgentJob, 'prompt'> {
  const { model } = maker;
  const preset =
    maker.kind === 'preset'
      ? PRESET_BY_NAME[maker.preset].job(plan.command, maker.model, agentWorkspace.condition)
      : undefined;
  const forModel: Agent['env'] = model
    ? { MODEL: model.id, OPENAI_API_KEY: PLACEHOLDER_KEY, ANTHROPIC_API_KEY: PLACEHOLDER_KEY }
    : {};
  const launchers = [...plan.launchers].map(([name, file]) => [
    `bin/${name}`,
    `#!/bin/sh\nexec ${shellWord(file)} "$@"\n`,
  ]);
  return {
    command: redact(`${model ? SET_ADDRESSES : ''}${preset?.command ?? plan.command}`, secrets),
    env: mapValues({ ...forModel, ...preset?.env, ...env }, (value) => redact(value, secrets)),
    files: { ...Object.fromEntries(launchers), ...preset?.files },
    needs: plan.needs,
  };
}

/** `lost` is why the last exchange with the model gave nothing. Only the gateway can blame the infrastructure. */
function resultOf({ patch, test, failure, ending }: Work, lost: AttemptFailure | undefined): AuthorResult {
  if (lost?.status === 'infrastructure') return { patch, test, failure: lost };
  if (failure || patch || test) return { patch, test, failure };
  if (lost || succeeded(ending)) return { failure: lost };
  return {
    failure: { status: 'no-patch', reason: `The agent ${describeEnding(ending)}, and changed nothing.` },
  };
}

/** @param forbidden Folders of the host of which no part may be shown. */
export async function programAuthor(agent: Agent, forbidden: string[]): Promise<Author> {
  const { maker } = agent;
  const preset = maker.kind === 'preset' ? PRESET_BY_NAME[maker.preset] : undefined;
  const plan = await planProgram(agent, commandOf(agent), preset?.helpers ?? [], forbidden);
  await refuseUnfit(agent, plan);
  const surveysFor = memoize((secrets: string[]) => surveyAll(plan, secrets), { getCacheKey: String });

  return (prompt, context) =>
    withOwnLayers(context.agentWorkspace.workspace, async ({ newPath, sandbox }) => {
      const { secrets, trace, agentWorkspace } = context;
      const surveys = await surveysFor(secrets);
      const covered = surveys.flatMap(({ target, covered }) => covered.map((path) => join(target, path)));
      const text = `Shown empty, as a key or a socket is there: ${covered.join(', ')}`;
      if (covered.length > 0) trace.add({ type: 'note', text });

      const gateway = maker.model && openGateway(maker.model, context);
      const mounts = await mountsOf(surveys, newPath(), sandbox);
      if (preset?.projectSettings)
        mounts.push(...(await coversOf(preset.projectSettings, agentWorkspace, newPath())));
      const serve = gateway && ((request: Request) => gateway.send(withoutVersion(request)));
      const done = await work(context, { ...jobOf(agent, plan, context), prompt, mounts, serve });
      return resultOf(done, gateway?.failure());
    });
}
