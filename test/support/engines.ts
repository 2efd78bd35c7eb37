import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { type EngineName, findEngine } from '../../src/sandbox/engine/engine.ts';
import { newFolder } from './cases.ts';
import { buildImage } from './image.ts';

/**
 * Whether an engine starts a container here: one can answer and start none. It is asked directly, so that a fault of
 * ours fails the tests and does not skip them.
 */
export async function startsContainers(name: EngineName) {
  const found = await findEngine(name);
  if ('problem' in found || found.name !== name) return false;
  const archive = buildImage(join(newFolder(), 'image.tar'), { programs: ['sh'] });
  const engine = (...args: string[]) => spawnSync(found.program, args, { encoding: 'utf8' });
  const [image = ''] = /[\da-f]{64}/.exec(engine('load', '--input', archive).stdout) ?? [];
  const modest = [
    '--network=none',
    '--user=65534:65534',
    '--ulimit=nofile=1024:1024',
    '--ulimit=nproc=1024:1024',
  ];
  return engine('run', '--rm', ...modest, '--entrypoint=/bin/sh', image, '-c', ':').status === 0;
}
