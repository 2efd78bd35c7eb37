// Downloads a source package with the machine's apt and its settings, but with lists and state of our own.

import { mkdir, mkdtemp, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readIfAble, type SettingPair } from '../../languages/common/client-settings.ts';
import { listVersions } from '../../languages/common/releases.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { Fetching } from '../cache.ts';
import { readNetworkSettings, redact } from '../network/settings.ts';
import { downloadFailed, runClient } from './client.ts';

export interface SourceList {
  /** apt tells the two formats apart by the file's extension. */
  format: 'list' | 'sources';
  text: string;
}

// The machine's hooks would act on its own lists, and most need root.
const PRIVATE_STATE = `
#clear APT::Update;
#clear APT::Default-Release;
APT::Update::Error-Mode "any";
Acquire::Languages "none";
Dir::Etc::sourcelist "/dev/null";
Dir::State::status "/dev/null";
Dir::Cache::pkgcache "";
Dir::Cache::srcpkgcache "";
`;

/** The same repositories, keys and options, for source packages alone. */
export function forSourcePackages({ format, text }: SourceList): string {
  return format === 'list'
    ? text.replace(/^([ \t]*)deb(?=[ \t])/gm, '$1deb-src')
    : text.replace(/^Types[ \t]*:.*(\r?\n[ \t]+\S.*)*/gim, 'Types: deb-src');
}

export async function readSourceLists(release: string, { scratch, signal }: Fetching): Promise<SourceList[]> {
  const args = ['shell', 'FILE', 'Dir::Etc::sourcelist/f', 'FOLDER', 'Dir::Etc::sourceparts/d'];
  const { ok, stdout, stderr } = await runClient('apt-config', args, { cwd: scratch, signal });
  if (!ok) throw downloadFailed('apt', release, stderr);
  const [file = '', folder = ''] = ['FILE', 'FOLDER'].map((name) =>
    new RegExp(`^${name}='(.*)'$`, 'm').exec(stdout)?.[1]?.replaceAll(String.raw`'\''`, "'"),
  );
  const parts = (await readdir(folder).catch(() => [])).filter((name) =>
    /^[\w.-]+\.(list|sources)$/.test(name),
  );
  return [file, ...parts.sort().map((name) => join(folder, name))].map((path) => ({
    format: path.endsWith('.sources') ? 'sources' : 'list',
    text: readIfAble(path),
  }));
}

/** Returns the options that make apt use it. */
async function writePrivateState(lists: SourceList[], folder: string): Promise<string[]> {
  const parts = join(folder, 'sources');
  for (const name of ['sources', 'lists/partial', 'cache'])
    await mkdir(join(folder, name), { recursive: true });
  for (const [index, list] of lists.entries())
    await writeFile(join(parts, `${index}.${list.format}`), forSourcePackages(list));
  await writeFile(join(folder, 'apt.conf'), PRIVATE_STATE);
  return [
    `--config-file=${join(folder, 'apt.conf')}`,
    `--option=Dir::Etc::sourceparts=${parts}`,
    `--option=Dir::State::lists=${join(folder, 'lists')}`,
    `--option=Dir::Cache=${join(folder, 'cache')}`,
  ];
}

/** apt names repositories in its messages and its files' names, and a proxy by its number. */
function withoutAddresses(output: string, lists: SourceList[]): string {
  const addresses = lists.flatMap(({ text }) => text.match(/\bhttps?:\/\/\S+/g) ?? []);
  const variables = addresses.map((address): SettingPair => ['registry', address]);
  return redact(output.replace(/ \[IP: .*?\]/g, ''), [...readNetworkSettings(), { variables, saved: [] }]);
}

/** What the repositories hold of one source package. */
export interface AptPackage {
  /** Its versions that `fits` accepts. It is an error if there are none. */
  versions(fits: (version: string) => boolean): string[];
  /** A version's `.dsc` file, with the archives beside it. apt checks them against the signed index. */
  download(version: string): Promise<string>;
}

/** `release` is the package and version that were asked for, for messages. */
export async function askApt(
  name: string,
  release: string,
  lists: SourceList[],
  { scratch, signal }: Fetching,
): Promise<AptPackage> {
  const state = await mkdtemp(join(scratch, 'apt-'));
  const options = await writePrivateState(lists, state);
  const apt = (cwd: string, program: string, ...args: string[]) =>
    runClient(program, [...options, ...args], { cwd, signal });
  const failed = (output: string) => downloadFailed('apt', release, withoutAddresses(output, lists));

  const update = await apt(state, 'apt-get', 'update');
  const { stdout } = await apt(state, 'apt-cache', 'showsrc', '--only-source', name);
  const all = [...new Set(stdout.match(/(?<=^Version: )\S+/gm))];
  return {
    versions(fits) {
      if (all.some(fits)) return all.filter(fits);
      // One repository that fails, as a vendor's with no sources may, matters only if the package is in no other.
      if (!update.ok) throw failed(update.stderr);
      throw new InputError(`apt has no source package ${release}.${listVersions(all)}`);
    },
    async download(version) {
      const cwd = await mkdtemp(join(scratch, 'download-'));
      const flags = ['--only-source', '--download-only'];
      const got = await apt(cwd, 'apt-get', 'source', ...flags, `${name}=${version}`);
      const description = (await readdir(cwd)).find((file) => file.endsWith('.dsc'));
      if (!got.ok || !description) throw failed(got.stderr);
      return join(cwd, description);
    },
  };
}
