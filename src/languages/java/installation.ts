import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram, type Installation } from '../../sandbox/toolchains.ts';

/** The settings inside Maven's installation, which may hold logins. */
export function findMavenSettings(searchPath = ''): string | undefined {
  const program = findProgram('mvn', searchPath);
  const file = program && join(realpathSync(program), '../../conf/settings.xml');
  return file && existsSync(file) ? realpathSync(file) : undefined;
}

export const installation: Installation = {
  programs: [{ name: 'java' }, { name: 'mvn' }],
  companions: ['javac'],
  inEtc: [/^java-/, 'maven/m2.conf', 'maven/logging'],
  secretFiles: ['conf/settings-security.xml'],
  replacements() {
    const path = findMavenSettings(process.env.PATH);
    // Maven refuses an empty file.
    return path ? [{ path, text: '<settings/>' }] : [];
  },
};
