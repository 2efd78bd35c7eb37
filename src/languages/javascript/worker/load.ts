import { existsSync } from 'node:fs';
import Module, { createRequire, register } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Json } from '../../common/worker/protocol.ts';

export type ProbeFunction = (input: Json) => unknown;

type Resolve = (request: string, parent?: { filename?: string }, ...rest: unknown[]) => string;

/** What the case's files cannot find beside themselves is looked for from the tree, by name and then as a path. */
function requireFromTree(caseFolder: string, tree: string): void {
  const internals = Module as unknown as { _resolveFilename: Resolve };
  const usual = internals._resolveFilename;
  const inTree = createRequire(join(tree, 'probe.js'));
  internals._resolveFilename = function (request, parent, ...rest) {
    if (!parent?.filename?.startsWith(caseFolder)) return usual.call(this, request, parent, ...rest);
    try {
      return usual.call(this, request, parent, ...rest);
    } catch (error) {
      for (const name of [request, join(tree, request)]) {
        try {
          return inTree.resolve(name);
        } catch {
          // The first error names the probe's own line.
        }
      }
      throw error;
    }
  };
}

/** Loads the one function that a probe or a judge exports. */
export async function load(file: string): Promise<ProbeFunction> {
  const [caseFolder, tree] = [process.env.CASE_DIR ?? dirname(file), process.cwd()];
  requireFromTree(caseFolder, tree);
  let exported: unknown;
  if (file.endsWith('.cjs') && existsSync(file)) {
    // Import hooks need a thread, which a fresh worker should not pay for without need.
    exported = createRequire(file)(file);
  } else {
    register('./import-from-tree.js', import.meta.url, { data: { caseFolder, tree } });
    exported = await import(pathToFileURL(file).href);
  }
  // A compiled default export arrives wrapped once more.
  const unwrap = (value: unknown): unknown =>
    typeof value === 'function' ? value : (value as { default?: unknown } | undefined)?.default;
  const call = unwrap(unwrap(exported));
  if (typeof call !== 'function') {
    throw new Error(`${file} exports no function. Use \`module.exports =\` or \`export default\`.`);
  }
  return call as ProbeFunction;
}
