// Cargo's registry, proxy and CA settings: how they reach `setup`, and how later steps do without them.

import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { parseToml, valueAt } from '../languages/common/toml.ts';
import { INSIDE } from '../sandbox/sandbox.ts';
import { readIfAble, type Setting } from './ini.ts';

/** Cargo reads this above the tree. Unlike its home, it is in no layer. */
export const CARGO_SETTINGS_FOLDER = join(dirname(INSIDE.tree), '.cargo');

// `CARGO_REGISTRY_TOKEN` is left out: it publishes to crates.io, and no download needs it.
const VARIABLE = /^CARGO_(REGISTRIES_.+_(INDEX|TOKEN|PROTOCOL)|HTTP_.+|NET_(RETRY|GIT_FETCH_WITH_CLI))$/;
const SOURCE_KEYS = [
  'replace-with',
  'registry',
  'local-registry',
  'directory',
  'git',
  'branch',
  'tag',
  'rev',
];

// The folder for crates.io is named by a hash, which changed in Cargo 1.85. Before 1.70 the index was in git.
const CRATES_IO_FOLDERS = [
  'index.crates.io-1949cf8c6b5b557f',
  'index.crates.io-6f17d22bba15001f',
  'github.com-1ecc6299db9ec823',
];

// Cargo files downloads under the mirror's name, where a Cargo that knows no mirror would not look.
// One host may serve several registries, of which the mirror is taken to be the fullest.
const REFILE = `
host=$1; shift
grep -qsF "$host" .cargo/config .cargo/config.toml ${INSIDE.tree}/.cargo/config ${INSIDE.tree}/.cargo/config.toml && exit
cd "\${CARGO_HOME:-$HOME/.cargo}/registry/cache" 2>/dev/null || exit
mirror=$(du -s -- "$host"-* 2>/dev/null | sort -rn | head -n 1 | cut -f 2)
[ -n "$mirror" ] || exit
cd ..
rm -rf ../.global-cache "index/$mirror/.git"
echo '{"dl":"https://mirror.invalid"}' > "index/$mirror/config.json"
for part in index cache src; do
  [ -d "$part/$mirror" ] || continue
  for name; do rm -rf "$part/$name"; done
  mv "$part/$mirror" "$part/$1"
  for name; do [ "$name" = "$1" ] || ln -s "$1" "$part/$name"; done
done
`;

function* leaves(value: unknown, path: string[] = []): Generator<[string[], string]> {
  if (typeof value !== 'object' || value === null) yield [path, String(value)];
  else for (const [key, inner] of Object.entries(value)) yield* leaves(inner, [...path, key]);
}

const variableFor = (path: string[]): string => `CARGO_${path.join('_').replaceAll('-', '_').toUpperCase()}`;
const sourceKey = (name: string, key: string): string => `source.${JSON.stringify(name)}.${key}`;

/** `sources` are lines of `[source]` tables, the one kind of setting for which Cargo has no variable. */
export function readCargoSettings(
  env: NodeJS.ProcessEnv,
  home: string,
): { variables: Setting[]; sources: Setting[] } {
  const folder = env.CARGO_HOME || join(home, '.cargo');
  const read = (name: string): unknown =>
    parseToml(readIfAble(join(folder, name)) || readIfAble(join(folder, `${name}.toml`))) ?? {};
  const config = read('config');
  const saved = [...leaves(config), ...leaves(read('credentials'))].map(
    ([path, value]): Setting => [
      variableFor(path),
      // A relative path starts beside the folder that holds the file.
      path.at(-1)?.endsWith('cainfo') ? resolve(folder, '..', value) : value,
    ],
  );
  const variables = [...saved, ...(Object.entries(env) as Setting[])].filter(([name]) => VARIABLE.test(name));
  const sources = [...leaves(valueAt(config, ['source']) ?? {})]
    .filter(([path]) => path.length === 2 && SOURCE_KEYS.includes(path[1] ?? ''))
    .map(([[name = '', key = ''], value]): Setting => [sourceKey(name, key), value]);
  return { variables: [...new Map(variables)], sources };
}

/** The host of the registry that stands in for crates.io, if one does. */
function mirrorHost(settings: Map<string, string>): string | undefined {
  // A set's iterator also visits what is added meanwhile, and a cycle adds nothing.
  const chain = new Set(['crates-io']);
  for (const name of chain) chain.add(settings.get(sourceKey(name, 'replace-with')) ?? name);
  const last = [...chain].at(-1) as string;
  const index =
    settings.get(sourceKey(last, 'registry')) ?? settings.get(variableFor(['registries', last, 'index']));
  return index === undefined ? undefined : URL.parse(index.replace(/^sparse\+/, ''))?.hostname;
}

/** Writes the folder to be mounted at `CARGO_SETTINGS_FOLDER`. */
export async function writeCargoSettings(
  sources: Setting[],
  variables: Setting[],
  folder: string,
): Promise<void> {
  const lines = sources.map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  // Cargo sends a private registry no token until a provider is named. Others are programs of the host.
  const provider = 'registry.global-credential-providers = ["cargo:token"]\n';
  const host = mirrorHost(new Map([...sources, ...variables]));
  await mkdir(folder);
  await writeFile(join(folder, 'config.toml'), [provider, ...lines].join(''));
  await writeFile(join(folder, 'refile.sh'), REFILE);
  if (host !== undefined) await writeFile(join(folder, 'mirror'), host);
}

/** Runs a command, and then files what it got from a mirror as if crates.io had sent it. */
export function withCratesRefiled(command: string): string {
  const [script, mirror] = ['refile.sh', 'mirror'].map((name) => join(CARGO_SETTINGS_FOLDER, name));
  const refile = `sh ${script} "$(cat ${mirror})" ${CRATES_IO_FOLDERS.join(' ')}`;
  // In a shell of its own, since it may end with `exit` or `exec`.
  const quoted = `'${command.replaceAll("'", String.raw`'\''`)}'`;
  return `/bin/sh -c ${quoted} || exit; [ ! -e ${mirror} ] || ${refile}; exit 0`;
}
