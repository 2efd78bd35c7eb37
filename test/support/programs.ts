import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../../src/agents/agent.ts';
import { newFolder, write } from './cases.ts';

export const agentOf = (maker: Agent['maker'], more: Partial<Agent> = {}): Agent => ({
  name: 'mine',
  maker,
  files: [],
  env: {},
  folder: newFolder(),
  strategy: 'one-shot',
  tries: 1,
  attackers: [],
  ...more,
});

/** A new folder. What starts with `#!` can be run, and only by its owner. */
export function installed(files: Record<string, string>) {
  const folder = write(newFolder(), files);
  for (const [path, text] of Object.entries(files))
    if (text.startsWith('#!')) chmodSync(join(folder, path), 0o700);
  return folder;
}

/** The lines that a patch adds. */
export const added = ({ patch }: { patch?: Uint8Array }) =>
  [
    ...Buffer.from(patch ?? '')
      .toString()
      .matchAll(/^\+(?!\+\+ )(.*)/gm),
  ].map(([, line]) => line);
