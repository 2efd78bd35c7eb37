import { INSIDE } from '../../sandbox/sandbox.ts';
import type { Language } from '../common/language.ts';
import { apt, program } from '../common/toolchain.ts';
import { lineTracer } from './coverage.ts';
import { crashes } from './crashes.ts';
import { rubyProject } from './project.ts';
import { protection } from './protection.ts';
import { registry } from './registry/registry.ts';
import { runtime } from './runtime.ts';
import { syntax } from './syntax.ts';
import { testing } from './testing.ts';
import { wording } from './wording.ts';

export const ruby: Language = {
  name: 'ruby',
  extensions: ['.rb'],
  protection,
  projects: [rubyProject],
  testing,
  wording,
  // The machine's own folder of gems is read-only. Unlike `BUNDLE_PATH`, this leaves the gems in it in sight.
  build: { env: { GEM_HOME: `${INSIDE.home}/.gem` } },
  registry,
  installation: {
    programs: [
      { name: 'ruby', askRoots: ['--disable-gems', '-rrbconfig', '-e', 'puts RbConfig::CONFIG["prefix"]'] },
    ],
    companions: ['bundle'],
    // A source's address may have a login in it.
    secretFiles: ['etc/gemrc'],
  },
  toolchains: [
    program('ruby', apt('ruby')),
    program('bundler', apt('bundler'), { programs: /^bundler?$/, version: 'bundle --version' }),
    program('rake', apt('rake'), { version: undefined }),
    program('rspec', apt('ruby-rspec'), { version: undefined }),
  ],
  crashes,
  runtime,
  syntax,
  coverage: lineTracer,
  parseCheck: { files: /\.rb$/, command: 'RUBYOPT= ruby --disable-gems -c "$__file"' },
  agentSupport: { interpreter: /^ruby$/ },
  toolOutput: ['**/vendor/bundle/**', '**/.rspec_status'],
};
