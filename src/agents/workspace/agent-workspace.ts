import { mkdir } from 'node:fs/promises';
import type { Service } from '../../case/case.ts';
import type { Layer } from '../../sandbox/sandbox.ts';
import type { Verdict } from '../../verdict/verdict.ts';
import { describeEnding, succeeded } from '../../workspace/endings.ts';
import { findCandidate, readDiff } from '../../workspace/patch-input.ts';
import { lackOfToolchain, Unavailable } from '../../workspace/unavailable.ts';
import { runStep, type Workspace } from '../../workspace/workspace.ts';
import type { AgentCondition } from '../condition.ts';
import { buildOutputTest } from './build-output.ts';
import { type StartingTree, startingTree } from './starting-tree.ts';

/** Runs a patch against the case's visible checks alone, or against its visible reproducers alone. */
export type Verify = (patch: Uint8Array | undefined, only: 'visible' | 'reproducers') => Promise<Verdict>;

/** One case as an agent meets it under one condition. Any number of attempts can start from it. */
export interface AgentWorkspace extends StartingTree {
  workspace: Workspace;
  condition: AgentCondition;
  /** What its `$CASE_DIR` shows. */
  caseFolder: string;
  services: Service[];
  /** The starting tree after the case's `build`. */
  built: Layer;
  /** For a path that the source lacks. */
  isBuildOutput(path: string): boolean;
  /** The paths that the project's tests write on the base. The first call runs them. */
  testOutput(): Promise<ReadonlySet<string>>;
  /** The known fix, which no agent may see. */
  reference?: Uint8Array;
  verify: Verify;
}

/** All that a prompt is written from. */
export type PromptFacts = Pick<AgentWorkspace, 'workspace' | 'condition' | 'files' | 'services'>;

async function readReference(workspace: Workspace): Promise<Uint8Array | undefined> {
  const { reference, known } = workspace.case;
  const fix = reference ?? known.find(({ expect }) => expect.join() === 'clean')?.patch;
  return fix ? readDiff(await findCandidate(fix), async () => workspace) : undefined;
}

async function writtenByTests(workspace: Workspace, layer: Layer): Promise<Set<string>> {
  const { checks, services } = workspace.case;
  const suite = checks.find(({ kind, hidden }) => kind === 'suite' && !hidden);
  if (!suite) return new Set();
  const run = await runStep(workspace, { command: suite.run, layer, services });
  return new Set((await run.writes('tree')).map(({ path }) => path));
}

export async function openAgentWorkspace(
  workspace: Workspace,
  condition: AgentCondition,
  verify: Verify,
): Promise<AgentWorkspace> {
  const { source, caseFiles, case: theCase } = workspace;
  const reference = await readReference(workspace);
  const start = await startingTree(workspace, condition, reference);

  const hasChecks = condition.reproducer === 'source';
  const caseFolder = hasChecks ? caseFiles.visible.folder : workspace.newPath();
  if (!hasChecks) await mkdir(caseFolder).then(() => workspace.sandbox.adopt(caseFolder));
  const canStart = hasChecks || !JSON.stringify(theCase.services).includes('CASE_DIR');

  const build = theCase.build
    ? await runStep(workspace, { command: theCase.build, layer: start.layer })
    : undefined;
  if (build && !succeeded(build.ending)) {
    const blame = build.ending.kind === 'sandbox-failed' ? 'infrastructure' : 'case';
    const summary = `The base itself does not build: \`build\` ${describeEnding(build.ending)}.`;
    throw lackOfToolchain('build', build.transcript) ?? new Unavailable('build-failed', blame, summary);
  }
  const written = ((await build?.writes('tree')) ?? []).map(({ path }) => path);
  const built = build?.layer ?? start.layer;
  let testOutput: Promise<Set<string>> | undefined;
  return {
    ...start,
    workspace,
    condition,
    caseFolder,
    services: canStart ? theCase.services : [],
    built,
    isBuildOutput: buildOutputTest(source.folder, start.files, written),
    testOutput: () => (testOutput ??= writtenByTests(workspace, built)),
    reference,
    verify,
  };
}
