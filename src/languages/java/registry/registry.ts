import { firstGroup, type PackageFacts } from '../../common/package-signs.ts';
import { packagesMatching } from '../../common/packages.ts';
import type { Registry } from '../../common/registry.ts';
import { readMavenSettings } from './settings.ts';

function factsInPom(text: string): PackageFacts {
  const [own = ''] = text.replace(/<parent>.*?<\/parent>/s, '').split(/<(?:dependencies|build)>/);
  return {
    name: firstGroup(/<artifactId>([^<$]+)</, own),
    version: firstGroup(/<version>([^<$]+)</, own),
    home: firstGroup(/<scm>(.*?)<\/scm>/s, text),
  };
}

export const registry: Registry = {
  readSettings: readMavenSettings,
  packageFiles: /\.(jar|pom)$/,
  packageReaders: { 'pom.xml': (_, listed) => packagesMatching(listed, /^([\w.-]*:[\w.-]+):([^:\n]*)/gm) },
  signs: {
    manifests: { 'pom.xml': factsInPom },
    commands: [
      {
        program: /^mvnw?$/,
        asksFor: (args) =>
          args.map((word) => word.replace(/^-Dartifact=[^:]+:([^:]+):([^:]+).*|.*/, '$1@$2')),
      },
    ],
    hosts: /maven/,
    archives: /\.jar$/,
  },
};
