import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { cp, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Loader, Runtime } from '../../languages/common/runtime.ts';
import type { Briefing } from '../../languages/common/worker/protocol.ts';
import { runtimeOf } from '../../languages/runtimes.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import { readPlainFile } from '../../workspace/plan.ts';
import type { Workspace } from '../../workspace/workspace.ts';

// Workers run compiled, even when the verifier runs from its sources.
export const BUILT_LANGUAGES = fileURLToPath(new URL('../../../dist/languages', import.meta.url));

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
  const needs = JSON.parse(readFileSync(manifest, 'utf8')) as Record<string, object>;
  for (const next of Object.keys({ ...needs.dependencies, ...needs.optionalDependencies }))
    await copyPackage(next, manifest, modules);
}

/** A folder to show in the sandbox, with a runtime's worker and these npm packages in it. */
export async function copyWorkerFiles(
  workspace: Workspace,
  { main, extraFiles = {} }: Runtime,
  packages: string[],
): Promise<string> {
  const folder = workspace.newPath();
  for (const part of ['common/worker', dirname(main)])
    await cp(join(BUILT_LANGUAGES, part), join(folder, part), { recursive: true });
  for (const [name, text] of Object.entries(extraFiles)) await writeFile(join(folder, name), text);
  for (const name of packages) await copyPackage(name, import.meta.url, join(folder, 'node_modules'));
  await workspace.sandbox.adopt(folder);
  return folder;
}

/** The loader that one of the case's files needs, if any. */
export function loaderFor({ caseFiles }: Workspace, file: string): Loader | undefined {
  const { loader } = runtimeOf(file);
  return loader?.isNeededBy(file, readPlainFile(join(caseFiles.visible.folder, file))) ? loader : undefined;
}

/** How a worker starts: a command that takes its two descriptors, and the folder that it needs at `INSIDE.input`. */
export interface WorkerLaunch {
  command: string;
  files: string;
}

const copies = new WeakMap<Workspace, Record<string, Promise<string>>>();

/** A search starts many workers, so their files are copied once for each workspace. */
export async function prepareLaunch(workspace: Workspace, { entry }: Briefing): Promise<WorkerLaunch> {
  const file = 'call' in entry ? entry.call : '';
  const runtime = runtimeOf(file);
  const loader = file.startsWith(`${INSIDE.case}/`)
    ? loaderFor(workspace, relative(INSIDE.case, file))
    : undefined;
  const command = `${runtime.interpreter} ${loader?.option.inSandbox ?? ''} ${INSIDE.input}/${runtime.main}`;
  const copied = copies.get(workspace) ?? {};
  copies.set(workspace, copied);
  copied[command] ??= copyWorkerFiles(workspace, runtime, loader ? [loader.package] : []);
  return { command, files: await copied[command] };
}
