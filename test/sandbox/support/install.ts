import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, realpathSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { transformSync } from 'esbuild';
import { inject } from 'vitest';
import { ROOT, write } from '../../support/cases.ts';

const DRIVER = 'test/sandbox/support/driver.ts';

function copyBuild(folder: string) {
  cpSync(join(ROOT, 'dist'), join(folder, 'dist'), { recursive: true });
  const driver = readFileSync(join(ROOT, DRIVER), 'utf8').replace(/\/src\/(.*)\.ts'/g, "/dist/$1.js'");
  write(folder, { [DRIVER.replace(/\.ts$/, '.js')]: transformSync(driver, { loader: 'ts' }).code });
}

function copyDependencies(folder: string) {
  const lock = readFileSync(join(ROOT, 'package-lock.json'), 'utf8');
  const packages = Object.entries<{ dev?: boolean }>(JSON.parse(lock).packages);
  const needed = packages.filter(([path, { dev }]) => path && !dev).map(([path]) => path);
  for (const path of ['package.json', ...needed].filter((path) => existsSync(join(ROOT, path))))
    cpSync(realpathSync(join(ROOT, path)), join(folder, path), { recursive: true });
}

function copyNode(folder: string) {
  const prefix = dirname(dirname(process.execPath));
  for (const part of ['bin/node', 'bin/npm', 'lib/node_modules/npm'])
    cpSync(join(prefix, part), join(folder, 'node', part), { recursive: true, verbatimSymlinks: true });
}

/** A runnable copy of the build that any user can read, since the checkout and Node may be in root's home. */
export async function install() {
  const folder = join(inject('scratch'), 'installed');
  const isNodePublic = process.execPath.startsWith('/usr/');
  if (!existsSync(folder)) {
    const draft = mkdtempSync(`${folder}-`);
    copyBuild(draft);
    copyDependencies(draft);
    if (!isNodePublic) copyNode(draft);
    spawnSync('chmod', ['-R', 'a+rX', draft]);
    try {
      renameSync(draft, folder);
    } catch (error) {
      // Another test file may have been quicker.
      if (!existsSync(folder)) throw error;
    }
  }
  return {
    node: isNodePublic ? process.execPath : join(folder, 'node/bin/node'),
    cli: join(folder, 'dist/cli/main.js'),
    driver: join(folder, DRIVER.replace(/\.ts$/, '.js')),
  };
}
