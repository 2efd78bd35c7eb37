import { createHash, randomUUID } from 'node:crypto';
import {
  ImageError,
  type ImageFacts,
  type ImageOrigin,
  runImageTool,
  stampOf,
  variablesOf,
} from '../image.ts';
import { INSIDE } from '../sandbox.ts';
import { type Engine, engineArguments } from './engine.ts';

const OWN_IMAGES = 'localhost/patchassay';
const LINK_TREE = `rm -rf -- "$1" && mkdir -p -- "$(dirname -- "$1")" && ln -s ${INSIDE.tree} "$1"`;

export interface EngineImage extends ImageFacts {
  /** The id of the image to run: the case's, or that with a link to the tree. */
  runs: string;
  volumes: string[];
}

interface Inspected {
  Id: string;
  Config?: { Env?: string[] | null; Volumes?: Record<string, unknown> | null };
}

const ownTag = (key: unknown): string =>
  `${OWN_IMAGES}:${createHash('sha256').update(JSON.stringify(key)).digest('hex')}`;

/** Pulls or loads an image, unless the engine has it already. */
export async function readyImage(
  engine: Engine,
  image: ImageOrigin,
  signal?: AbortSignal,
): Promise<EngineImage> {
  const { transport, location, tree } = image;
  const call = (task: string, ...args: string[]): Promise<string> =>
    runImageTool(`${task} the image ${location}`, [engine.program, ...args], signal);
  const inspect = async (name: string): Promise<Inspected> =>
    JSON.parse(await call('read', 'image', 'inspect', name))[0];
  const ensure = (name: string, make: (name: string) => Promise<unknown>): Promise<Inspected> =>
    inspect(name).catch(() => make(name).then(() => inspect(name)));

  async function load(tag: string): Promise<void> {
    const said = await call('load', 'load', '--input', location);
    const loaded = /^Loaded image(?: ID|\(s\))?: ([^\s,]+)/m.exec(said)?.[1];
    if (!loaded) throw new ImageError(`${engine.name} found no image in ${location}.`);
    await call('load', 'tag', loaded, tag);
  }

  // The image's own shell runs as its root here, and so it gets no mount, no network and two capabilities.
  async function link(id: string, path: string, tag: string): Promise<void> {
    const name = `patchassay-${randomUUID()}`;
    const confined = ['--network=none', '--cap-drop=ALL', '--cap-add=DAC_OVERRIDE', '--cap-add=FOWNER'];
    const shell = ['--security-opt=no-new-privileges', '--user=0:0', '--entrypoint=/bin/sh', id];
    const args = [`--name=${name}`, ...confined, ...engineArguments(engine), ...shell];
    try {
      await call('put the tree into', 'run', ...args, '-c', LINK_TREE, 'sh', path);
      await call('put the tree into', 'commit', name, tag);
    } finally {
      await runImageTool('clean up', [engine.program, 'rm', '--force', '--volumes', name]).catch(() => {});
    }
  }

  const { Id, Config } =
    transport === 'docker'
      ? await ensure(location, (name) => call('fetch', 'pull', '--quiet', name))
      : await ensure(ownTag(stampOf({ transport, location })), load);
  const linked = tree ? await ensure(ownTag([Id, tree]), (tag) => link(Id, tree, tag)) : undefined;
  return {
    id: Id.replace(/^(sha256:)?/, 'sha256:'),
    runs: linked?.Id ?? Id,
    env: variablesOf(Config?.Env),
    volumes: Object.keys(Config?.Volumes ?? {}),
  };
}
