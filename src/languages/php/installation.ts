import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { unlessFailing } from '../../sandbox/folders.ts';
import type { Installation } from '../../sandbox/toolchains.ts';

const namesIn = (folder: string, wanted: RegExp): string[] =>
  (unlessFailing(() => readdirSync(folder)) ?? []).filter((name) => wanted.test(name));

/** Only what loads extensions. A `php.ini` and a web server's settings are where people keep passwords. */
const extensionSettings = (): string[] => [
  // Debian and Ubuntu.
  ...namesIn('/etc/php', /^\d+\.\d+$/).flatMap((version) => [
    `php/${version}/cli/conf.d`,
    `php/${version}/mods-available`,
  ]),
  // Fedora, and Arch and Alpine.
  'php.d',
  ...namesIn('/etc', /^php\d*$/).map((name) => `${name}/conf.d`),
];

export const installation: Installation = {
  programs: [{ name: 'php', askRoots: ['-n', '-r', 'echo PHP_PREFIX;'] }],
  companions: ['phpunit'],
  // Composer is one file, which may lie beside its `auth.json`.
  plugins: { names: ['composer'], folder: () => join(homedir(), '.local/bin') },
  get inEtc() {
    return extensionSettings();
  },
  // Version managers and shared machines put Composer's home beside the toolchain, and sometimes Composer in it.
  secretFiles: [
    ...['auth.json', 'bin/auth.json'],
    ...['composer', '.composer'].flatMap((home) => [`${home}/auth.json`, `${home}/config.json`]),
  ],
};
