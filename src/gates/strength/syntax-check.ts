import type { Tree } from '../../evidence/gate.ts';
import { PYTHON } from '../../languages/python/interpreter.ts';
import { removeFolder } from '../../sandbox/folders.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import { succeeded } from '../../workspace/endings.ts';
import { runStep } from '../../workspace/workspace.ts';
import type { Trees } from './variants.ts';

// Our own parser forgives much, such as a wrong indent or a name that is declared twice.
const CHECKS: [RegExp, string][] = [
  [/\.py$/, `${PYTHON} -I -S -c 'import sys; compile(open(sys.argv[1], "rb").read(), "", "exec")' "$__file"`],
  [/\.[cm]?js$/, 'node --check "$__file"'],
];

async function parses({ workspace, layer }: Tree, path: string): Promise<boolean> {
  const command = CHECKS.find(([files]) => files.test(path))?.[1];
  if (!command) return true;
  const { ending, folder } = await runStep(workspace, {
    command,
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
