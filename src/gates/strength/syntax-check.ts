import type { Tree } from '../../evidence/gate.ts';
import { languageOf } from '../../languages/files.ts';
import { removeFolder } from '../../sandbox/folders.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import { succeeded } from '../../workspace/endings.ts';
import { runStep } from '../../workspace/workspace.ts';
import type { Trees } from './variants.ts';

async function parses({ workspace, layer }: Tree, path: string): Promise<boolean> {
  const check = languageOf(path)?.parseCheck;
  if (!check?.files.test(path)) return true;
  const { ending, folder } = await runStep(workspace, {
    command: check.command,
    layer,
    env: { __file: `${INSIDE.tree}/${path}` },
  });
  await removeFolder(folder);
  return succeeded(ending);
}

/** Asks the interpreter whether a variant's files parse. A file that it refuses in the patch too, such as JSX, passes. */
export function syntaxCheck(control: Trees): (tree: Tree, paths: string[]) => Promise<boolean> {
  return async (tree, paths) => {
    for (const path of paths) {
      if (await parses(tree, path)) continue;
      const patched = await control();
      if (patched && (await parses(patched, path))) return false;
    }
    return true;
  };
}
