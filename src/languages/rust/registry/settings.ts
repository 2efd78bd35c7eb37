// Cargo's registry, proxy and CA settings: how they reach `setup`, and how later steps do without them.

import { dirname, join, resolve } from 'node:path';
import { INSIDE } from '../../../sandbox/sandbox.ts';
import {
  type ClientSettings,
  loginAt,
  readIfAble,
  type SettingLists,
  type SettingPair,
  type SetupAdditions,
  type SetupNetwork,
} from '../../common/client-settings.ts';
import { shellWord } from '../../common/shell.ts';
import { parseToml, valueAt } from '../../common/toml.ts';

/** Cargo reads this above the tree. Unlike its home, it is in no layer. */
const SETTINGS_FOLDER = join(dirname(INSIDE.tree), '.cargo');

// `CARGO_REGISTRY_TOKEN` is left out: it publishes to crates.io, and no download needs it.
const VARIABLE = /^CARGO_(REGISTRIES_.+_(INDEX|TOKEN|PROTOCOL)|HTTP_.+|NET_(RETRY|GIT_FETCH_WITH_CLI))$/;
const TOKEN = /^CARGO_REGISTRIES_.+_TOKEN$/;
export const CRATE = /\.crate$|\/download$/;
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

/** `saved` has lines of `[source]` tables, the one kind of setting for which Cargo has no variable. */
function readLists(env: NodeJS.ProcessEnv, home: string): SettingLists {
  const folder = env.CARGO_HOME || join(home, '.cargo');
  const read = (name: string): unknown =>
    parseToml(readIfAble(join(folder, name)) || readIfAble(join(folder, `${name}.toml`))) ?? {};
  const config = read('config');
  const inFiles = [...leaves(config), ...leaves(read('credentials'))].map(
    ([path, value]): SettingPair => [
      variableFor(path),
      // A relative path starts beside the folder that holds the file.
      path.at(-1)?.endsWith('cainfo') ? resolve(folder, '..', value) : value,
    ],
  );
  const variables = [...inFiles, ...(Object.entries(env) as SettingPair[])].filter(([name]) =>
    VARIABLE.test(name),
  );
  const saved = [...leaves(valueAt(config, ['source']) ?? {})]
    .filter(([path]) => path.length === 2 && SOURCE_KEYS.includes(path[1] ?? ''))
    .map(([[name = '', key = ''], value]): SettingPair => [sourceKey(name, key), value]);
  return { variables: [...new Map(variables)], saved };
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

/** After the command, what it got from a mirror is filed as if crates.io had sent it. */
function forSetup(
  { saved, variables }: SettingLists,
  { proxy, trust }: SetupNetwork,
  tokens: SettingPair[],
): SetupAdditions {
  const lines = saved.map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  // Cargo sends a private registry no token until a provider is named. Others are programs of the host.
  const provider = 'registry.global-credential-providers = ["cargo:token"]\n';
  const host = mirrorHost(new Map([...saved, ...variables]));
  const [script, mirror] = ['refile.sh', 'mirror'].map((name) => join(SETTINGS_FOLDER, name));
  const refile = `sh ${script} "$(cat ${mirror})" ${CRATES_IO_FOLDERS.join(' ')}`;
  return {
    env: {
      // Cargo will not ask a private registry for anything unless it has some token for it.
      ...Object.fromEntries(tokens.map(([name]) => [name, 'withheld'])),
      CARGO_HTTP_PROXY: proxy,
      ...(trust && { CARGO_HTTP_CAINFO: trust.file }),
    },
    files: {
      'cargo/config.toml': [provider, ...lines].join(''),
      'cargo/refile.sh': REFILE,
      ...(host !== undefined && { 'cargo/mirror': host }),
    },
    mounts: { cargo: SETTINGS_FOLDER },
    // In a shell of its own, since it may end with `exit` or `exec`.
    wrap: (command) => `/bin/sh -c ${shellWord(command)} || exit; [ ! -e ${mirror} ] || ${refile}; exit 0`,
  };
}

export function readCargoSettings(env: NodeJS.ProcessEnv, home: string): ClientSettings {
  const lists = readLists(env, home);
  const given = new Map(lists.variables);
  const tokens = lists.variables.filter(([name]) => TOKEN.test(name));
  const indexFor = (name: string): string =>
    given.get(name.replace(/TOKEN$/, 'INDEX'))?.replace(/^sparse\+/, '') ?? '';
  return {
    ...lists,
    files: CRATE,
    logins: () =>
      tokens.flatMap(([name, authorization]) => loginAt(indexFor(name), { authorization }, CRATE)),
    proxies: () => [{ http: given.get('CARGO_HTTP_PROXY'), https: given.get('CARGO_HTTP_PROXY') }],
    forSetup: (shown, network) => forSetup(shown, network, tokens),
  };
}
