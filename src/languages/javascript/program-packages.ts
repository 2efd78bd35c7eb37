import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { unlessFailing } from '../../sandbox/folders.ts';

/** Each is a mount, and mounts slow the start down. Past this many, their `node_modules` is shown whole. */
const MOST_PACKAGES = 100;

const names = z.record(z.string(), z.unknown()).catch({});
const MANIFEST = z.object({
  bin: z.union([z.string(), z.record(z.string(), z.string())]).catch({}),
  dependencies: names,
  optionalDependencies: names,
  peerDependencies: names,
});

function readManifest(folder: string): z.infer<typeof MANIFEST> {
  const read = () => MANIFEST.parse(JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')));
  return unlessFailing(read) ?? MANIFEST.parse({});
}

function findUpward(folder: string, path: string): string | undefined {
  if (existsSync(join(folder, path))) return join(folder, path);
  return folder === '/' ? undefined : findUpward(dirname(folder), path);
}

/** The packages that Node would load for this one, and for those in turn. */
function dependenciesOf(root: string): string[] {
  const packages = new Set([root]);
  const links = new Set<string>();
  for (const folder of packages) {
    const { dependencies, optionalDependencies, peerDependencies } = readManifest(folder);
    for (const name of Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies })) {
      const found = /^(@[\w.-]+\/)?\w[\w.-]*$/.test(name) && findUpward(folder, join('node_modules', name));
      if (!found) continue;
      packages.add(realpathSync(found));
      // pnpm finds a package's own dependencies from its real path, so its links must stay links.
      links.add(/^.*\/\.pnpm\/[^/]+\/node_modules/.exec(found)?.[0] ?? found);
    }
  }
  const all = [...new Set([...packages, ...links])].slice(1);
  return all.length > MOST_PACKAGES ? all.map((path) => /^.*?\/node_modules/.exec(path)?.[0] ?? path) : all;
}

/** What a file needs of the npm package that it is in. `file` is a real path. */
export function packageParts(file: string, isJavaScript: boolean): string[] {
  const installed = /^.*\/node_modules\/(@[^/]+\/)?[^/.][^/]*(?=\/)/.exec(file)?.[0];
  if (installed) return [installed, ...dependenciesOf(installed)];
  const manifest = isJavaScript && findUpward(dirname(file), 'package.json');
  if (!manifest) return [];
  const root = dirname(manifest);
  const { bin } = readManifest(root);
  const commands = Object.values(typeof bin === 'string' ? { [basename(root)]: bin } : bin);
  // As after `npm link`. Any other script merely lies in some project, which is none of its business.
  const isCommand = commands.some((path) => resolve(root, path) === file);
  return [...(isCommand ? [root] : []), manifest, ...dependenciesOf(root)];
}
