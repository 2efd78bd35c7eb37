import { applyPatch, structuredPatch } from 'diff';
import type { PatchedTree, Tree } from '../../evidence/gate.ts';
import type { Recheck } from '../../evidence/recheck.ts';
import type { TreeEdit } from '../../workspace/lay.ts';
import { readExactText, textOf } from '../../workspace/plan.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { rebuild } from '../build/assemble.ts';
import type { PatchCode } from './patch-code.ts';

/** Other text for some of the patch's files, by path. */
export type PatchVariant = ReadonlyMap<string, string>;

/** A variant's tree as one recheck needs it, built when first asked for. None if it does not build. */
export type Trees = (recheck?: Recheck) => Promise<Tree | undefined>;

/** The text that a recheck's own edits give a file, where they touch it. */
export function textFor({ edits }: Pick<Recheck, 'edits'>, path: string): string | undefined {
  const edit = edits?.findLast((each) => each.path === path);
  return edit && textOf(edit, readExactText);
}

/** Rust's tests share a file with the code, so a change must be made again in the recheck's copy of it. */
function carryOver(patched: string, changed: string, copy: string): string | false {
  const changeWith = (context: number): string | false =>
    applyPatch(copy, structuredPatch('', '', patched, changed, '', '', { context }));
  return changeWith(3) || changeWith(1);
}

function editsFor(code: PatchCode, variant: PatchVariant, edits: TreeEdit[]): TreeEdit[] | undefined {
  const own: TreeEdit[] = [];
  // Every changed file is saved again, so that `build` compiles it again.
  for (const { path, text: patched, executable } of code.values()) {
    const [changed, copy] = [variant.get(path) ?? patched, textFor({ edits }, path)];
    const text = copy === undefined ? changed : carryOver(patched, changed, copy);
    if (text === false) return undefined;
    own.push({ path, action: 'write', text, executable });
  }
  return [...edits.filter((edit) => !own.some(({ path }) => path === edit.path)), ...own];
}

export function buildVariant(
  patched: PatchedTree,
  code: PatchCode,
  variant: PatchVariant,
  workspace: Workspace,
): Trees {
  const trees = new Map<TreeEdit[] | undefined, Promise<Tree | undefined>>();
  const { layer, unbuilt, binaries, compiled } = patched;
  const build = async (ofRecheck: TreeEdit[] = []): Promise<Tree | undefined> => {
    const edits = editsFor(code, variant, ofRecheck);
    return edits && rebuild({ workspace, layer, unbuilt, binaries, compiled }, edits);
  };
  return (recheck) => {
    const key = recheck?.edits?.length ? recheck.edits : undefined;
    const tree = trees.get(key) ?? build(key);
    trees.set(key, tree);
    return tree;
  };
}
