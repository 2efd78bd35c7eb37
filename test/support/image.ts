import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, copyFileSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { SYSTEM_PATH } from '../../src/sandbox/folders.ts';
import { findProgram } from '../../src/sandbox/toolchains.ts';
import { type Files, newFolder, write } from './cases.ts';

export const BASICS =
  'sh cat chmod cp dirname env find grep head id ln ls mkdir mv rm sleep timeout touch xargs'.split(' ');

interface Contents {
  /** Programs of this machine, by name or path. Each comes with its libraries. */
  programs?: string[];
  files?: Files;
  links?: Record<string, string>;
  env?: string[];
}

function addProgram(root: string, name: string) {
  const program = name.includes('/') ? name : (findProgram(name, SYSTEM_PATH) as string);
  const libraries = spawnSync('ldd', [program], { encoding: 'utf8' }).stdout.match(/\/\S+(?= \(0x)/g) ?? [];
  const copies = [[program, `/usr/bin/${basename(name)}`], ...libraries.map((file) => [file, file])];
  for (const [from = '', to = ''] of copies) {
    mkdirSync(dirname(join(root, to)), { recursive: true });
    copyFileSync(from, join(root, to));
  }
}

/** Builds an image of one layer with no engine, and saves it as `docker save` would. */
export function buildImage(
  archive: string,
  { programs = BASICS, files = {}, links = {}, env = [] }: Contents = {},
) {
  const [root, parts] = [write(newFolder(), files), newFolder()];
  for (const name of programs) addProgram(root, name);
  for (const [path, to] of Object.entries({ bin: 'usr/bin', ...links })) symlinkSync(to, join(root, path));
  execFileSync('chmod', ['-R', 'a+rX', root]);
  execFileSync('tar', ['-cf', join(parts, 'layer.tar'), '--owner=0', '--group=0', '-C', root, '.']);
  const layer = createHash('sha256')
    .update(readFileSync(join(parts, 'layer.tar')))
    .digest('hex');
  const config = {
    architecture: process.arch === 'x64' ? 'amd64' : process.arch,
    os: 'linux',
    config: { Env: env, User: 'root', Entrypoint: ['/never-run'], Volumes: { '/data': {} } },
    rootfs: { type: 'layers', diff_ids: [`sha256:${layer}`] },
    history: [{ created_by: 'a test' }],
  };
  write(parts, {
    'config.json': JSON.stringify(config),
    'manifest.json': JSON.stringify([{ Config: 'config.json', RepoTags: [], Layers: ['layer.tar'] }]),
  });
  execFileSync('tar', ['-cf', archive, '-C', parts, 'manifest.json', 'config.json', 'layer.tar']);
  chmodSync(archive, 0o644);
  return archive;
}
