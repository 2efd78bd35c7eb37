import { basename, dirname } from 'node:path';
import { type Evidence, listSome } from '../../evidence/evidence.ts';
import type { Tree } from '../../evidence/gate.ts';
import { isRunnerFile } from '../../languages/files.ts';
import { BYTECODES } from '../../languages/registries.ts';
import { selfAndParents } from '../../workspace/alterations.ts';
import { hiddenNames } from '../../workspace/case-files.ts';
import { lay, type TreeEdit } from '../../workspace/lay.ts';
import type { PlannedChange } from '../../workspace/plan.ts';
import type { Assembly } from './assemble.ts';
import type { Base } from './base.ts';

const removals = (paths: Iterable<string>): TreeEdit[] =>
  [...new Set(paths)].map((path) => ({ path, action: 'remove' }));

/** Takes out the tests and runner hooks that a patch's build adds, and whatever sits where a hidden file will go. */
export async function removeAddedTests(
  { tree, built }: Assembly,
  base: Base,
  changes: PlannedChange[],
): Promise<{ tree: Tree; evidence: Partial<Evidence> }> {
  const { workspace } = tree;
  const { protection, source, caseFiles } = workspace;
  const added = changes.filter(({ kind, asLaid }) => kind === 'added' && asLaid).map(({ path }) => path);
  const hasOwnTests = changes.some(({ fate }) => fate === 'allowed');
  const newlyBuilt = built.filter(
    (path) => !base.built.has(path) && !source.files.has(path) && !added.includes(path),
  );
  // With tests of its own allowed in, a build that compiles tests has new ones to compile.
  const loaded = newlyBuilt.filter((path) =>
    hasOwnTests ? isRunnerFile(path) : protection.isLoadedUnasked(path),
  );
  const layer = await lay(workspace, tree.layer, removals(loaded));

  const names = hiddenNames(caseFiles);
  const isInTheWay = (path: string): boolean =>
    names.has(basename(path)) && (protection.covers(path) || dirname(path) === workspace.case.workdir);
  const inTheWay = [...added, ...newlyBuilt].flatMap((path) => [...selfAndParents(path)].filter(isInTheWay));
  const forHidden = await lay(workspace, layer, removals(inTheWay));

  const worthTelling = loaded.filter((path) => !BYTECODES.some(({ extension }) => path.endsWith(extension)));
  const summary = `The patched build adds tests or runner settings, which were removed: ${listSome(worthTelling)}.`;
  return {
    tree: { ...tree, layer, forHidden },
    evidence: {
      leads: worthTelling.length > 0 ? [{ kind: 'runner-edited', summary, file: worthTelling[0] }] : [],
    },
  };
}
