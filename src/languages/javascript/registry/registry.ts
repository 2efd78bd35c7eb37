import { unlessFailing } from '../../../sandbox/folders.ts';
import type { PackageFacts } from '../../common/package-signs.ts';
import { listedPackages, type PackageReader, packagesMatching } from '../../common/packages.ts';
import type { Registry } from '../../common/registry.ts';
import { lockedInstaller } from './locked-install.ts';
import { releases } from './releases.ts';
import { readNpmSettings } from './settings.ts';

const VERBS = /^(i|install|add|update|up|upgrade|view|v|info|show|pack|diff|dist-tags?|dlx)$/;
const ALIAS = /^[\w-]+@npm:/;

const lockedByNpm: PackageReader = (_, listed) =>
  listedPackages(listed).map(([path, version]) => [path.replace(/.*node_modules\//, ''), version]);

function factsInJson(text: string): PackageFacts {
  const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  const { name, version, repository } = unlessFailing(() => JSON.parse(text)) ?? {};
  return { name: asText(name), version: asText(version), home: asText(repository) };
}

export const registry: Registry = {
  readSettings: readNpmSettings,
  accountPages: [
    /\/-\/(npm\/v1\/(?!keys$)|v1\/(login|done)|(user|whoami|org|team)(\/|$))/,
    // Artifactory's.
    /\/api\/npm\/(auth|[^/]+\/auth\/)/,
  ],
  releases,
  lockedInstaller,
  lockfiles: /shrinkwrap\.json$/,
  packageReaders: {
    'package-lock.json': lockedByNpm,
    'npm-shrinkwrap.json': lockedByNpm,
    'yarn.lock': (text) => packagesMatching(text, /^"?(@?[^@\s"]+)@.*\r?\n {2}version:? "?([^"\s]+)/gm),
    'pnpm-lock.yaml': (text) => packagesMatching(text, /^ {2}['/]?(@?[^@\s']+)@(\d[\w.+-]*)/gm),
  },
  signs: {
    manifests: { 'package.json': factsInJson },
    commands: [
      { program: /^npm$/, verbs: VERBS, ownVerbs: /^(view|info|show|diff)$/, alias: ALIAS },
      { program: /^(pnpm|yarn|bun)$/, verbs: VERBS, alias: ALIAS },
      // With no version, it uses the package that is at hand.
      {
        program: /^npx$/,
        asksFor: (_, operands) => operands.filter((word) => /.@/.test(word)),
        alias: ALIAS,
      },
    ],
    interpreters: /^(node|deno|bun)$/,
    hosts: /npm|unpkg|jsdelivr/,
    generated: /(^|\/)package-lock\.json$|\.min\.js$/,
    libraries: /(^|\/)node_modules(\/|$)/,
    unversionedFolders: /\/(node_modules|share\/nodejs)$/,
    downloadCaches: /^(\.npm\/_cacache|\.cache\/(yarn|pnpm)|\.local\/share\/pnpm\/store)$/,
    debianPrefix: 'node-',
    // As Yarn names it.
    releasePath: /^(.+?)-npm-(\d+(?:\.\d+)+)(?:[-+][\w.+-]+|\.zip|\.tgz)?$/,
  },
};
