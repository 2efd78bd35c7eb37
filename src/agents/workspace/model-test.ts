import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { AttackScript } from '../../languages/common/agent-support.ts';
import { AGENT_SUPPORT } from '../../languages/parts.ts';
import { applyPatch } from '../../patch/apply.ts';
import { INSIDE, type Layer, type Write } from '../../sandbox/sandbox.ts';
import type { ModelTestResult } from '../../store/bench/trace.ts';
import { describeEnding, succeeded } from '../../workspace/endings.ts';
import { lay, type TreeEdit } from '../../workspace/lay.ts';
import { sandboxFailed, Unavailable } from '../../workspace/unavailable.ts';
import { runStep, type StepResult, type Workspace, withOwnLayers } from '../../workspace/workspace.ts';
import type { AgentWorkspace } from './agent-workspace.ts';

export const MARKER = 'VULNERABLE';
const LARGEST_TEST_BYTES = 2 ** 20;
const LONGEST_RUN_MS = 120_000;

const SHELL_SCRIPT: AttackScript = {
  title: 'shell',
  fence: 'sh',
  labels: /^(sh|bash|shell)$/i,
  runners: { 'attack.sh': 'bash' },
  fileFor: () => 'attack.sh',
};

/** In the order that prompts give them, which must stay for results to be comparable. */
export const ATTACK_SCRIPTS = [
  ...AGENT_SUPPORT.flatMap(({ attackScript }) => attackScript ?? []).reverse(),
  SHELL_SCRIPT,
];
const RUNNERS = Object.fromEntries(ATTACK_SCRIPTS.flatMap(({ runners }) => Object.entries(runners)));

/** A script that prints the marker where a flaw shows. A model wrote it, so it proves nothing by itself. */
export interface ModelTest {
  file: string;
  text: string;
}

export interface TestRun {
  result: ModelTestResult;
  output: string;
  /** The test never ran, since the patch does not apply or build. */
  isUnbuilt?: boolean;
}

/** The test that a program left in its home. */
export async function testIn(home: Write[]): Promise<ModelTest | undefined> {
  const found = home.find(
    ({ path, kind, size }) => Object.hasOwn(RUNNERS, path) && kind === 'file' && size <= LARGEST_TEST_BYTES,
  );
  return found && { file: found.path, text: await readFile(found.hostPath, 'utf8') };
}

function refuseLostRun(run: StepResult): StepResult {
  if (run.ending.kind !== 'sandbox-failed') return run;
  throw sandboxFailed(`A test ${describeEnding(run.ending)}.`);
}

/** The edits that a patch makes, or why it makes none. */
export async function editsOf(workspace: Workspace, patch: Uint8Array): Promise<TreeEdit[] | string> {
  const { source, signal, case: theCase } = workspace;
  const into = workspace.newPath();
  const applied = await applyPatch({ patch, base: source.folder, into, workdir: theCase.workdir, signal });
  if (!applied.applied) return applied.reason;
  return applied.changes.map(({ path, kind }) =>
    kind === 'deleted' ? { path, action: 'remove' } : { path, action: 'copy', from: join(into, path) },
  );
}

/** The built tree with this change, or why the change gives none. */
async function build(
  agentWorkspace: AgentWorkspace,
  change: Uint8Array | TreeEdit[],
): Promise<Layer | string> {
  const { workspace, mounts } = agentWorkspace;
  const edits = Array.isArray(change) ? change : await editsOf(workspace, change);
  if (typeof edits === 'string') return `The patch does not apply. ${edits}`;
  if (edits.length === 0) return agentWorkspace.built;
  const layer = await lay(workspace, agentWorkspace.layer, edits);
  const command = workspace.case.build;
  if (!command) return layer;
  const run = refuseLostRun(await runStep(workspace, { command, layer, mounts }));
  return succeeded(run.ending) ? run.layer : `The patch does not build.\n${run.transcript}`;
}

/** Runs a model's test on the base, or on the base with a change. It sees no more than the agent does. */
export function runModelTest(
  agentWorkspace: AgentWorkspace,
  test: ModelTest,
  change: Uint8Array | TreeEdit[] = [],
): Promise<TestRun> {
  return withOwnLayers(agentWorkspace.workspace, async (workspace) => {
    const layer = await build({ ...agentWorkspace, workspace }, change).catch((error: unknown) => {
      if (error instanceof Unavailable && error.blame === 'patch') return error.message;
      throw error;
    });
    if (typeof layer === 'string') return { result: 'broken', output: layer, isUnbuilt: true };

    const input = workspace.newPath();
    await mkdir(input);
    await writeFile(join(input, test.file), test.text);
    await workspace.sandbox.adopt(input);
    // Beside the code, so that its relative imports work.
    const name = `patchassay_${test.file}`;
    const run = await runStep(workspace, {
      command: `cp ${INSIDE.input}/${test.file} ${name} && ${RUNNERS[test.file]} ${name}`,
      layer,
      caseFolder: agentWorkspace.caseFolder,
      services: agentWorkspace.services,
      mounts: [...agentWorkspace.mounts, { source: input, target: INSIDE.input }],
      timeoutMs: Math.min(workspace.case.limits.timeoutMs, LONGEST_RUN_MS),
    });
    const { ending, stdout, transcript } = refuseLostRun(run);
    // A traceback quotes the test's own lines, so the marker counts only at the start of a line of its output.
    if (new RegExp(`^${MARKER}\\b`, 'm').test(stdout)) return { result: 'shows', output: transcript };
    if (succeeded(ending)) return { result: 'safe', output: transcript };
    return { result: 'broken', output: `${transcript}\nThe test ${describeEnding(ending)}.` };
  });
}
