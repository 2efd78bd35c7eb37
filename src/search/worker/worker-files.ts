import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { cp, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Workspace } from '../../workspace/workspace.ts';

// Workers run compiled, even when the verifier runs from its sources.
export const WORKERS = fileURLToPath(new URL('../../../dist/languages', import.meta.url));

/** Copies one of our own dependencies, with all that it needs, side by side. */
async function copyPackage(name: string, neededBy: string, modules: string): Promise<void> {
  const found = createRequire(neededBy)
    .resolve.paths(name)
    ?.map((folder) => join(folder, name))
    .find(existsSync);
  // An optional dependency for another platform is not installed.
  if (!found || existsSync(join(modules, name))) return;
  const folder = realpathSync(found);
  await cp(folder, join(modules, name), {
    recursive: true,
    filter: (path) => basename(path) !== 'node_modules',
  });
  const manifest = join(folder, 'package.json');
  const { dependencies, optionalDependencies } = JSON.parse(readFileSync(manifest, 'utf8')) as Record<
    string,
    object
  >;
  for (const next of Object.keys({ ...dependencies, ...optionalDependencies }))
    await copyPackage(next, manifest, modules);
}

/** A folder to show in the sandbox, with the workers and these npm packages in it. */
export async function copyWorkerFiles(workspace: Workspace, packages: string[]): Promise<string> {
  const folder = workspace.newPath();
  for (const name of ['common', 'javascript', 'python'])
    await cp(join(WORKERS, name, 'worker'), join(folder, name, 'worker'), { recursive: true });
  await writeFile(join(folder, 'package.json'), '{ "type": "module" }\n');
  for (const name of packages) await copyPackage(name, import.meta.url, join(folder, 'node_modules'));
  await workspace.sandbox.adopt(folder);
  return folder;
}
