import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statfsSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { diskUse, growthSensor } from '../disk-use.ts';
import { giveFolder, removeFolder, runSystemProgram } from '../folders.ts';
import { ImageError, type ImageFacts, type ImageOrigin, runImageTool, variablesOf } from '../image.ts';
import { watch } from '../run-monitor.ts';
import { UNPRIVILEGED_ID } from '../run-on-layer.ts';
import { INSIDE } from '../sandbox.ts';
import { findProgram } from '../toolchains.ts';
import { SYNTHETIC_ETC, type SystemPart } from './system-view.ts';

const FACTS = 'image.json';
const ROOT = 'root';
const POLL_MS = 100;
const SHARE_OF_FREE_DISK = 0.9;
const SANDBOX_OWN = ['dev', 'proc', 'run', 'sandbox', 'sys', 'tmp'];

export interface ImageRoot extends ImageFacts {
  parts: SystemPart[];
}

/** Empties a path of the image, and gives it on the host. An image's link would lead out of it, so none is followed. */
async function clearPath(root: string, path: string): Promise<string> {
  let reached = root;
  for (const name of path.split('/').filter(Boolean)) {
    const stats = lstatSync(reached, { throwIfNoEntry: false });
    if (!stats) mkdirSync(reached);
    else if (!stats.isDirectory()) {
      const where = reached.slice(root.length);
      throw new ImageError(`Cannot use the image: on the way to ${path}, its ${where} is a link or a file.`);
    }
    reached = join(reached, name);
  }
  await removeFolder(reached);
  return reached;
}

async function fetchRoot(
  { transport, location }: ImageOrigin,
  folder: string,
  signal: AbortSignal,
): Promise<ImageFacts> {
  const [layout, temporary] = [join(folder, 'layout'), join(folder, 'temporary')];
  mkdirSync(temporary);
  const from = transport === 'docker' ? `docker://${location}` : `${transport}:${location}`;
  const tool = (task: string, ...command: string[]): Promise<string> =>
    runImageTool(`${task} the image ${location}`, command, signal);
  const flags = ['--quiet', '--remove-signatures'];
  // Its temporary files count too: it expands a compressed archive there.
  await tool('fetch', 'skopeo', '--tmpdir', temporary, 'copy', ...flags, from, `oci:${layout}:only`);
  // Rootless, it makes no device and gives no file away.
  await tool(
    'unpack',
    'umoci',
    'raw',
    'unpack',
    '--rootless',
    '--image',
    `${layout}:only`,
    join(folder, ROOT),
  );
  const inspect = async (...flags: string[]) =>
    JSON.parse(await tool('read', 'skopeo', 'inspect', '--raw', ...flags, `oci:${layout}:only`));
  const facts = {
    id: (await inspect()).config.digest,
    env: variablesOf((await inspect('--config')).config?.Env),
  };
  await Promise.all([removeFolder(layout), removeFolder(temporary)]);
  return facts;
}

/** Stops `fill` once the folder passes its limit, or would leave its disk nearly full. */
async function withinRoom<T>(
  folder: string,
  mostBytes: number,
  fill: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const { bavail, bsize } = statfsSync(folder);
  const room = Math.min(mostBytes, bavail * bsize * SHARE_OF_FREE_DISK);
  const cure = room < mostBytes ? 'Free some of the disk' : 'To allow more, raise PATCHASSAY_CACHE_SIZE';
  const refusal = new ImageError(
    `The image takes over ${Math.floor(room / 2 ** 20)} MiB to unpack, which is the limit. ${cure}.`,
  );
  const isOver = async (): Promise<boolean> => (await diskUse(folder)) > room;
  const hasGrown = growthSensor(folder, room);
  const stop = new AbortController();
  void watch(async () => hasGrown() && isOver(), POLL_MS, stop.signal).then(() => stop.abort(refusal));
  const filled = await fill(stop.signal).finally(() => stop.abort());
  if (await isOver()) throw refusal;
  return filled;
}

/** Fetches an image and unpacks it into a new folder, where `readImageRoot` finds it. */
export async function unpackImage(
  image: ImageOrigin,
  folder: string,
  mostBytes: number,
  signal?: AbortSignal,
): Promise<void> {
  const lacking = ['skopeo', 'umoci'].filter((name) => !findProgram(name, process.env.PATH ?? ''));
  if (lacking.length > 0) {
    throw new ImageError(
      `The case names an image, and no container engine answers. Start Docker or Podman, or: \`sudo apt-get install ${lacking.join(' ')}\`.`,
    );
  }
  mkdirSync(folder);
  const facts = await withinRoom(folder, mostBytes, (full) =>
    fetchRoot(image, folder, signal ? AbortSignal.any([signal, full]) : full),
  );

  const root = join(folder, ROOT);
  await runSystemProgram('chmod', '-R', 'u+rwX', '--', root);
  for (const [name, text] of Object.entries({ ...SYNTHETIC_ETC, 'resolv.conf': '' }))
    writeFileSync(await clearPath(root, `/etc/${name}`), text);
  mkdirSync(await clearPath(root, '/var/tmp'));
  if (image.tree) symlinkSync(INSIDE.tree, await clearPath(root, image.tree));
  writeFileSync(join(folder, FACTS), JSON.stringify(facts));
  if (process.getuid?.() === 0) await giveFolder(root, UNPRIVILEGED_ID);
}

/** Each top folder is mounted by itself, so that the sandbox's own can stand beside them. */
export function readImageRoot(folder: string): ImageRoot {
  const parts = readdirSync(join(folder, ROOT), { withFileTypes: true })
    .filter(({ name }) => !SANDBOX_OWN.includes(name))
    .map((entry): SystemPart => {
      const [source, target] = [join(folder, ROOT, entry.name), `/${entry.name}`];
      return entry.isSymbolicLink()
        ? { kind: 'link', to: readlinkSync(source), target }
        : { kind: 'show', source, target };
    });
  return { ...(JSON.parse(readFileSync(join(folder, FACTS), 'utf8')) as ImageFacts), parts };
}
