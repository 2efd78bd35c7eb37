import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Layer, Mount } from '../../sandbox/sandbox.ts';
import { lay } from '../../workspace/lay.ts';
import { setUpBase } from '../../workspace/setup.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Condition } from '../condition.ts';

export interface StartingTree {
  /** Set up and not built, since a build may compile the reproducer. */
  layer: Layer;
  /** They cover what the system itself would give away. */
  mounts: Mount[];
  /** Files and folders of the source that the agent does not get. */
  withheld: string[];
  /** What was taken out or could not be given, for the trace. */
  notes: string[];
}

/** A case may live in the project that it is about. Its answers are never in the source, and its other parts go here. */
function ownParts({ case: subject, leftOut, source }: Workspace): string[] {
  const file = leftOut.find((path) => basename(path) === basename(subject.file));
  if (!file) return [];
  const folder = dirname(file);
  // In a package's own folder, these names may as well be the product's.
  const isShared = ['.', subject.workdir].includes(folder);
  const named = JSON.stringify([
    subject.checks,
    subject.probes,
    subject.fuzz,
    subject.faults,
    subject.compare,
  ]);
  const folders = ['checks', 'inputs', 'patches'].filter((name) => !isShared || named.includes(`${name}/`));
  return [...folders, ...(subject.report ? [relative(subject.folder, subject.report)] : [])]
    .map((path) => join(folder, path))
    .filter((path) => !path.startsWith('..') && existsSync(join(source.folder, path)));
}

export async function startingTree(
  workspace: Workspace,
  _condition: Condition,
  _reference: Uint8Array | undefined,
): Promise<StartingTree> {
  const withheld = ownParts(workspace);
  const removals = withheld.map((path) => ({ path, action: 'remove' as const }));
  const layer = await lay(workspace, (await setUpBase(workspace)).layer, removals);
  return { layer, mounts: [], withheld, notes: [] };
}
