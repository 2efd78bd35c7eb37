import { join } from 'node:path';
import { shellWord } from '../../languages/common/shell.ts';
import { InputError } from '../../verdict/input-error.ts';
import { describeEnding, succeeded } from '../../workspace/endings.ts';
import { withOwnLayers } from '../../workspace/workspace.ts';
import { type Agent, type Maker, type Model, modelsOf } from '../agent.ts';
import type { AgentCondition } from '../condition.ts';
import type { AttemptFailure } from '../failure.ts';
import { openGateway } from '../gateway/gateway.ts';
import { redact, secretsIn } from '../keys.ts';
import { PRESET_BY_NAME } from '../presets/presets.ts';
import { type Work, work } from '../workspace/work.ts';
import type { Author, AuthorResult } from './author.ts';
import { type ProgramPlan, planProgram } from './program-plan.ts';
import { coversOf, type HostFilesSurvey, mountsOf, survey } from './program-view.ts';

/** Why a program cannot be held to a condition. */
export function cannotMeet({ maker }: Agent, condition: AgentCondition): string | undefined {
  if (condition.run) return undefined;
  if (maker.kind === 'command') return 'Nothing can keep a `command` from running code.';
  if (maker.kind === 'preset' && PRESET_BY_NAME[maker.preset].readsByShell)
    return `\`${maker.preset}\` reads files through its shell, so nothing can keep it from running code.`;
  return undefined;
}

function commandOf({ name, maker }: Agent): string {
  if (maker.kind === 'command') return maker.command;
  if (maker.kind !== 'preset') throw new Error(`Agent \`${name}\` is not a program.`);
  const { apis, program } = PRESET_BY_NAME[maker.preset];
  if (!apis.includes(maker.model.api))
    throw new InputError(`Agent \`${name}\`: \`${maker.preset}\` needs a model with \`api: ${apis[0]}\`.`);
  return shellWord(maker.program ?? program);
}

const surveyAll = ({ shown }: ProgramPlan, secrets: string[]): Promise<HostFilesSurvey[]> =>
  Promise.all(shown.map((path) => survey(path, secrets)));

/** Finds, before any attempt, what would make them all fail. A dry run may have no keys yet. */
async function refuseUnfit(agent: Agent, plan: ProgramPlan): Promise<void> {
  const refusal = (problem: string): InputError => new InputError(`Agent \`${agent.name}\`: ${problem}`);
  const keys = secretsIn(
    modelsOf(agent).flatMap(({ keyEnv }) => (keyEnv && process.env[keyEnv] ? keyEnv : [])),
  );
  const surveys = await surveyAll(plan, keys).catch((error: unknown) => {
    throw error instanceof RangeError ? refusal(error.message) : error;
  });
  const texts = [plan.command, ...Object.values(agent.env)];
  if (texts.some((text) => redact(text, keys) !== text))
    throw refusal('its `command` or `env` holds a key. It needs none: the gateway adds the key outside.');
  const bare = surveys.find(({ covered }) => covered.includes('.'));
  if (bare) throw refusal(`${bare.target} cannot be shown to it, as it holds a key or is no plain file.`);
}

/** Clients refuse to start with no key. The gateway puts the real one in its place. */
const PLACEHOLDER_KEY = 'patchassay-placeholder';

/** What the usual clients read. The addresses are known only inside, so a line of shell sets those. */
const modelVariables = (model: Model): { env: Record<string, string>; exports: string } => ({
  env: { MODEL: model.id, OPENAI_API_KEY: PLACEHOLDER_KEY, ANTHROPIC_API_KEY: PLACEHOLDER_KEY },
  exports: 'export OPENAI_BASE_URL="$GATEWAY_URL" ANTHROPIC_BASE_URL="$GATEWAY_URL"\n',
});

/** Some clients add `/v1` to their address, and a model's `baseUrl` has its version already. */
const withoutVersion = (request: Request): Request =>
  new Request(request.url.replace(/^http:\/\/gateway\/v1\//, 'http://gateway/'), request);

function jobOf(maker: Maker, plan: ProgramPlan, condition: AgentCondition) {
  const preset =
    maker.kind === 'preset'
      ? PRESET_BY_NAME[maker.preset].job(plan.command, maker.model, condition)
      : undefined;
  const launchers = [...plan.launchers].map(([name, file]) => [
    `bin/${name}`,
    `#!/bin/sh\nexec ${shellWord(file)} "$@"\n`,
  ]);
  return {
    command: preset?.command ?? plan.command,
    env: preset?.env,
    files: { ...Object.fromEntries(launchers), ...preset?.files },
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
  let latest: { keys: string; surveys: Promise<HostFilesSurvey[]> } | undefined;

  return (prompt, context) =>
    withOwnLayers(context.agentWorkspace.workspace, async ({ newPath, sandbox }) => {
      const { secrets, trace, agentWorkspace } = context;
      if (latest?.keys !== secrets.join())
        latest = { keys: secrets.join(), surveys: surveyAll(plan, secrets) };
      const surveys = await latest.surveys;
      const covered = surveys.flatMap(({ target, covered }) => covered.map((path) => join(target, path)));
      if (covered.length > 0)
        trace.add({
          type: 'note',
          text: `Shown empty, as a key or a socket is there: ${covered.join(', ')}`,
        });

      const job = jobOf(maker, plan, agentWorkspace.condition);
      const gateway = maker.model && openGateway(maker.model, context);
      const variables = maker.model && modelVariables(maker.model);
      const env = Object.entries({ ...variables?.env, ...job.env, ...agent.env });
      const done = await work(context, {
        prompt,
        command: redact(`${variables?.exports ?? ''}${job.command}`, secrets),
        files: job.files,
        needs: plan.needs,
        env: Object.fromEntries(env.map(([name, value]) => [name, redact(value, secrets)])),
        mounts: [
          ...(await mountsOf(surveys, newPath(), sandbox)),
          ...(preset?.projectSettings
            ? await coversOf(preset.projectSettings, agentWorkspace, newPath())
            : []),
        ],
        serve: gateway && ((request) => gateway.send(withoutVersion(request))),
      });
      return resultOf(done, gateway?.failure());
    });
}
