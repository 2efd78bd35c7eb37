import { randomUUID } from 'node:crypto';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { TOOLCHAINS } from '../languages/toolchains.ts';
import { createEmptyLayer } from '../sandbox/layers.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { cached, type Fetching } from './cache.ts';

const ASK_VERSIONS = TOOLCHAINS.flatMap(({ name, version }) =>
  version ? [`answer=$(${version} 2>&1) && echo ${name} $answer`] : [],
).join('\n');
const LIMITS = {
  timeoutMs: 60_000,
  memoryBytes: 2 ** 31,
  processes: 512,
  diskBytes: 2 ** 26,
  outputBytes: 2 ** 16,
};

/** Runs a command of our own in an empty tree, and returns what it printed. */
export async function runAlone(sandbox: Sandbox, command: string, folder: string): Promise<string> {
  const empty = join(folder, 'empty');
  const layer = createEmptyLayer(empty);
  await sandbox.adopt(empty);
  return (await sandbox.run({ command, layer, folder: join(folder, 'run'), limits: LIMITS })).transcript;
}

/** Asks each toolchain for its version from inside the sandbox, so only those that work there are listed. */
export async function askVersions(sandbox: Sandbox, folder: string): Promise<Record<string, string>> {
  const stdout = await runAlone(sandbox, ASK_VERSIONS, folder);
  return Object.fromEntries(
    [...stdout.matchAll(/^([\w+-]+) .*?(\d+\.\d+(\.\d+)?|(?<=version "|\1 )\d+)/gm)].map(
      ([, name, version]) => [name, version],
    ),
  );
}

export async function toolchainVersions(
  sandbox: Sandbox,
  fetching: Fetching,
): Promise<Record<string, string>> {
  const entry = await cached(fetching, 'toolchains', [sandbox.fingerprint, ASK_VERSIONS], async () => {
    const place = join(fetching.scratch, randomUUID());
    const versions = await askVersions(sandbox, place);
    const folder = join(place, 'entry');
    await mkdir(folder);
    await writeFile(join(folder, 'versions.json'), JSON.stringify(versions));
    return folder;
  });
  return JSON.parse(await readFile(join(entry, 'versions.json'), 'utf8')) as Record<string, string>;
}
