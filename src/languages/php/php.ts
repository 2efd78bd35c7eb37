import type { Language } from '../common/language.ts';
import { apt, program } from '../common/toolchain.ts';
import { packageReaders } from './composer-json.ts';
import { crashes } from './crashes.ts';
import { installation } from './installation.ts';
import { testing } from './phpunit/testing.ts';
import { composerProject } from './project.ts';
import { protection } from './protection.ts';
import { runtime } from './runtime.ts';
import { syntax } from './syntax.ts';
import { wording } from './wording.ts';

export const php: Language = {
  name: 'php',
  extensions: ['.php'],
  protection,
  projects: [composerProject],
  testing,
  wording,
  build: {
    // Composer refuses releases with advisories, which an old base may well ask for.
    env: { COMPOSER_NO_INTERACTION: '1', COMPOSER_NO_SECURITY_BLOCKING: '1' },
    offlineEnv: { COMPOSER_DISABLE_NETWORK: '1' },
  },
  // With no `readSettings`, nothing of the user's Composer settings is read, and so no login can get in.
  registry: { packageReaders },
  installation,
  toolchains: [
    program('php', apt('php-cli php-xml php-mbstring'), {
      packageOf: (name) => (/^php\d\.\d+$/.test(name) ? `${name}-cli` : undefined),
      complaint: /^PHPUnit requires the ".*" extensions, but /,
    }),
    program('composer', apt('composer')),
    program('phpunit', apt('phpunit')),
  ],
  crashes,
  runtime,
  syntax,
  parseCheck: { files: /\.php$/, command: 'php -n -l "$__file"' },
  stubs: () => import('./stubs.ts'),
  fromFix: () => import('./from-fix.ts'),
  agentSupport: { interpreter: /^php[\d.]*$/ },
  toolOutput: ['**/{.phpunit.result.cache,.phpunit.cache/**}', '**/vendor/{autoload.php,composer/**}'],
};
