// The relay is written for Node. An image that has none is lent ours, with its libraries.

import { copyFile, mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { shellWord } from '../../languages/common/shell.ts';
import { runProgram, SYSTEM_PATH } from '../../sandbox/folders.ts';
import { createEmptyLayer } from '../../sandbox/layers.ts';
import { ANSWER_FD, CONVERSATION_FD, INSIDE, type Sandbox } from '../../sandbox/sandbox.ts';
import { TRIAL_LIMITS } from '../../sandbox/trial.ts';
import { sandboxFailed, Unavailable } from '../unavailable.ts';

const RELAY = new URL('../../../dist/sandbox/network/relay.js', import.meta.url);
const ASK_PATH = `-p 'parseInt(process.versions.node) >= 18 ? process.execPath : ""'`;
const LENT = 'node';

/** Copies our Node into `input`, and returns the command that runs it there. */
async function lendNode(input: string): Promise<string> {
  // A static Node has no libraries, and `ldd` then fails.
  const listing = await runProgram('ldd', [process.execPath], { env: { PATH: SYSTEM_PATH } }).catch(
    () => undefined,
  );
  const libraries = listing?.stdout.match(/\/.+(?= \(0x)/g) ?? [];
  await mkdir(join(input, LENT));
  for (const file of libraries) await copyFile(file, join(input, LENT, basename(file)));
  await copyFile(process.execPath, join(input, LENT, 'node'));
  const folder = join(INSIDE.input, LENT);
  const loader = libraries.map((file) => basename(file)).find((name) => /^ld(-|64)/.test(name));
  return `${loader ? `${folder}/${loader} --library-path ${folder} ` : ''}${folder}/node`;
}

async function findNode(sandbox: Sandbox, input: string, trials: string): Promise<string> {
  const layer = createEmptyLayer(join(trials, 'empty'));
  const ask = async (node: string, name: string): Promise<string> => {
    await Promise.all([sandbox.adopt(input), sandbox.adopt(join(trials, 'empty'))]);
    const mounts = [{ source: input, target: INSIDE.input }];
    const request = { command: `${node} ${ASK_PATH}`, layer, mounts, limits: TRIAL_LIMITS };
    const { ending, stdout } = await sandbox.run({ ...request, folder: join(trials, name) });
    if (ending.kind === 'sandbox-failed') throw sandboxFailed(ending.reason);
    return stdout.trim();
  };
  const own = await ask('node', 'own');
  if (own) return shellWord(own);
  const lent = process.platform === 'linux' && (await lendNode(input));
  if (lent && (await ask(lent, 'lent'))) return lent;
  throw new Unavailable(
    'toolchain-missing',
    'infrastructure',
    "`setup` reaches the network through a relay that needs Node 18 or later. The sandbox has none, and this machine's does not run there. Add Node to the image, or run patchassay on Linux with a Node from nodejs.org.",
  );
}

/**
 * Puts the relay in the folder to be mounted at `INSIDE.input`. Returns a line of shell that starts it.
 * @param trials A path for a folder that the caller removes.
 * @param words The proxy's port, and then each `host:port` of the host's loopback that it should stand in for.
 */
export async function prepareRelay(
  sandbox: Sandbox,
  input: string,
  trials: string,
  words: string[],
): Promise<string> {
  await copyFile(RELAY, join(input, 'relay.mjs'));
  const node = await findNode(sandbox, input, trials);
  const args = [CONVERSATION_FD, ANSWER_FD, ...words.map(shellWord)].join(' ');
  // With no variables, since a case's may have Node load code from the tree.
  const start = `{ command -p env -i ${node} ${INSIDE.input}/relay.mjs ${args} & } | read -r _ || exit 125`;
  return `${start}; exec ${CONVERSATION_FD}>&- ${ANSWER_FD}>&-`;
}
