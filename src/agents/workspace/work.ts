import { randomBytes } from 'node:crypto';
import { copyFile, mkdir, readdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { shellWord } from '../../languages/common/shell.ts';
import { ANSWER_FD, CONVERSATION_FD, type Ending, INSIDE, type Mount } from '../../sandbox/sandbox.ts';
import { describeEnding } from '../../workspace/endings.ts';
import { runStep, type StepResult, type Workspace, withOwnLayers } from '../../workspace/workspace.ts';
import type { AttemptFailure, AuthorContext, AuthorResult } from '../authors/author.ts';
import type { Trace } from '../trace.ts';
import type { AgentWorkspace } from './agent-workspace.ts';
import { changeOf } from './change.ts';
import { testIn } from './model-test.ts';
import { REPRODUCE_SCRIPT, reproduce } from './opaque-reproducer.ts';
import { type Serve, serveChannel } from './serve.ts';

const PROGRAMS = fileURLToPath(new URL('../../../dist/agents/workspace/inside', import.meta.url));
const MOST_DROPPED_NAMED = 20;

/** A program that edits the tree which it starts in. */
export interface AgentJob {
  /** Runs with `sh -c`. It has `$PROMPT_FILE`, and `$GATEWAY_URL` if there is a `serve`. */
  command: string;
  prompt: string;
  /** More files for `INSIDE.input`, which also has the programs of `inside/`, as `NAME.mjs`. */
  files?: Record<string, string>;
  env?: Record<string, string>;
  mounts?: Mount[];
  serve?: Serve;
  /** Programs to look for first, where the sandbox is an image. */
  needs?: string[];
}

export interface Work extends AuthorResult {
  ending: Ending;
  transcript: string;
}

async function writeInput(folder: string, files: Record<string, string>): Promise<void> {
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
  for (const name of (await readdir(PROGRAMS)).filter((name) => name.endsWith('.js')))
    await copyFile(join(PROGRAMS, name), join(folder, `${basename(name, '.js')}.mjs`));
}

function failureOf(ending: Ending): AttemptFailure | undefined {
  if (ending.kind === 'exited') return undefined;
  const reason = `The agent ${describeEnding(ending)}.`;
  if (ending.kind !== 'stopped') return { status: 'infrastructure', reason };
  return { status: ending.limit === 'time' ? 'timeout' : 'no-patch', reason };
}

/** Asked before any code of the agent's runs, since an agent could fake this fault to keep an attempt from counting. */
async function lackOfImage(
  workspace: Workspace,
  needs: string[],
  mounts?: Mount[],
): Promise<Work | undefined> {
  if (!workspace.sandbox.isolation.image || needs.length === 0) return undefined;
  const command = `for name in ${needs.map(shellWord).join(' ')}; do command -v "$name" >/dev/null || echo "$name"; done`;
  const { ending, stdout, transcript } = await runStep(workspace, {
    command,
    layer: workspace.sourceLayer,
    mounts,
  });
  if (!stdout) return undefined;
  const reason = `The image lacks what the agent needs: ${stdout.trim().replaceAll('\n', ', ')}.`;
  return { ending, transcript, failure: { status: 'infrastructure', reason } };
}

/** The patch and the test that a finished job left. */
async function readWork(agentWorkspace: AgentWorkspace, run: StepResult, trace: Trace): Promise<Work> {
  const done = { ending: run.ending, transcript: run.transcript, failure: failureOf(run.ending) };
  try {
    const { patch, dropped } = await changeOf(agentWorkspace, await run.writes('tree'));
    const named = dropped.slice(0, MOST_DROPPED_NAMED).join(', ');
    if (named) trace.add({ type: 'note', text: `Left out as build output (${dropped.length}): ${named}` });
    return { ...done, patch, test: await testIn(await run.writes('home')) };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return { ...done, failure: done.failure ?? { status: 'no-patch', reason: error.message } };
  }
}

/** Runs a job in the sandbox, on a fresh copy of the starting tree, and takes what it changed. */
export async function work(context: AuthorContext, job: AgentJob): Promise<Work> {
  const { trace, signal } = context;
  signal.throwIfAborted();
  const done = await workUntilStopped(context, job);
  const wantsTest = trace.events.findLast((event) => event.type === 'prompt')?.want === 'test';
  if (signal.aborted && done.patch && !wantsTest) trace.lastEdit = done.patch;
  signal.throwIfAborted();
  return done;
}

/** The signal only ends the job, so that its edit can still be read. */
function workUntilStopped(
  { agentWorkspace, trace, limits, signal }: AuthorContext,
  job: AgentJob,
): Promise<Work> {
  return withOwnLayers({ ...agentWorkspace.workspace, signal: undefined }, async (workspace) => {
    const isOpaque = agentWorkspace.condition.reproducer === 'opaque';
    const input = workspace.newPath();
    await writeInput(input, {
      ...job.files,
      'prompt.md': job.prompt,
      ...(isOpaque && { 'bin/reproduce': REPRODUCE_SCRIPT }),
    });
    await workspace.sandbox.adopt(input);

    const serve: Serve = async (request) =>
      isOpaque && new URL(request.url).pathname === '/patchassay/reproduce'
        ? reproduce(agentWorkspace, request)
        : (job.serve?.(request) ?? new Response('This agent has no model.\n', { status: 404 }));
    const token = randomBytes(12).toString('hex');
    const relay = `exec node ${INSIDE.input}/relay.mjs ${CONVERSATION_FD} ${ANSWER_FD} ${token} ${shellWord(job.command)}`;
    const isServed = isOpaque || job.serve !== undefined;
    const needs = [...(job.needs ?? []), ...(isServed ? ['node'] : [])];
    const lack = await lackOfImage(workspace, needs, job.mounts);
    if (lack) return lack;
    let serving: Promise<void> | undefined;
    const run = await runStep(workspace, {
      command: `PATH="${INSIDE.input}/bin:$PATH"\n${isServed ? relay : job.command}`,
      layer: agentWorkspace.layer,
      caseFolder: agentWorkspace.caseFolder,
      services: agentWorkspace.services,
      env: { ...job.env, PROMPT_FILE: `${INSIDE.input}/prompt.md` },
      mounts: [...(job.mounts ?? []), ...agentWorkspace.mounts, { source: input, target: INSIDE.input }],
      network: agentWorkspace.condition.web,
      timeoutMs: limits.timeoutMs,
      deadline: signal,
      converse: isServed
        ? (channel) => {
            serving = serveChannel(channel, token, serve);
          }
        : undefined,
    }).finally(() => serving);

    const ending = signal.aborted ? 'was stopped' : describeEnding(run.ending);
    trace.add({ type: 'output', ending, text: run.transcript });
    // Once stopped, the tests cannot run to tell which files are theirs.
    const testOutput = signal.aborted ? async () => new Set<string>() : agentWorkspace.testOutput;
    return readWork({ ...agentWorkspace, workspace, testOutput }, run, trace);
  });
}
