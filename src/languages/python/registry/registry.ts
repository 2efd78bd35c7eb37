import { basename, dirname } from 'node:path';
import { factsInToml, firstGroup, homeIn, type PackageFacts } from '../../common/package-signs.ts';
import { listedPackages, lockedInToml, packagesMatching } from '../../common/packages.ts';
import type { Registry } from '../../common/registry.ts';
import { lockedInstaller } from './locked-install.ts';
import { releases } from './releases.ts';
import { readPipSettings } from './settings.ts';

const factsBy =
  (name: RegExp, version: RegExp) =>
  (text: string): PackageFacts => ({
    name: firstGroup(name, text),
    version: firstGroup(version, text),
    home: homeIn(text),
  });

/** The modules that a distribution says are its own. A namespace's folder is shared, and stays. */
function filesOf(folder: string, read: (name: string) => string): string[] {
  if (!folder.endsWith('-info')) return [];
  const files = read('RECORD')
    .split('\n')
    .flatMap((line) => firstGroup(/^(\w[\w./-]*\.(?:py|so)),/, line) ?? []);
  const packages = files.filter((file) => basename(file) === '__init__.py').map((file) => dirname(file));
  const listed = read('top_level.txt').match(/^\w+(?=\r?$)/gm) ?? [];
  return files.length > 0 ? [...packages, ...files] : listed.flatMap((name) => [name, `${name}.py`]);
}

function installedFrom(folder: string, read: (name: string) => string): string[] {
  const project =
    folder.endsWith('.dist-info') && firstGroup(/"url":\s*"file:\/\/([^"]+)"/, read('direct_url.json'));
  return project ? [`${project}/pyproject.toml`, `${project}/setup.py`] : [];
}

export const registry: Registry = {
  readSettings: readPipSettings,
  packageFiles: /\.(whl|metadata)$/,
  releases,
  lockedInstaller,
  packageReaders: {
    'setup.py': (_, listed) => packagesMatching(listed, /["']([A-Za-z][\w.-]*)([^"'\n]*)["'](?!:)/g),
    'setup.cfg': (_, listed) =>
      listedPackages(
        (listed as string[]).flatMap((lines) => lines.replace(/^\w+_requires?\s*=/, '').split('\n')),
      ),
    'uv.lock': lockedInToml,
    'poetry.lock': lockedInToml,
  },
  signs: {
    manifests: {
      'PKG-INFO': factsBy(/^Name: (\S+)/m, /^Version: (\S+)/m),
      'pyproject.toml': (text) => factsInToml(text, /project|tool\.poetry/),
      'setup.py': factsBy(/\bname\s*=\s*["']([\w.-]+)["']/, /\bversion\s*=\s*["'](\d[^"']*)/),
      'setup.cfg': factsBy(/^name\s*=\s*(\S+)/m, /^version\s*=\s*(\d\S*)/m),
    },
    commands: [
      {
        program: /^(pip[\d.]*|pipx|uv|poetry|pdm|conda|mamba)$/,
        verbs: /^(install|download|wheel|index|add|search)$/,
      },
    ],
    interpreters: /^python[\d.]*$/,
    hosts: /pypi|pythonhosted/,
    advisoryIds: /\bPYSEC-\d{4}-\d+/i,
    archives: /\.(dist-info|egg-info|egg|whl)$/,
    generated: /(^|\/)(PKG-INFO|METADATA)$|\.egg-info\//,
    libraries: /(^|\/)(site|dist)-packages(\/|$)/,
    downloadCaches: /^\.cache\/(pip|uv|pypoetry)$/,
    debianPrefix: 'python3-',
    filesOf,
    installedFrom,
  },
};
