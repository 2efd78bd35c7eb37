import { posix } from 'node:path';
import { type ProjectKind, readIn, upFrom } from '../common/project.ts';
import { shellWord } from '../common/shell.ts';

// These judge style, licenses or git's history, and say nothing of behavior.
const SKIPPED = [
  'checkstyle',
  'enforcer',
  'rat',
  'license',
  'jacoco',
  'spotless.check',
  'animal.sniffer',
  'maven.gitcommitid',
  'maven.buildNumber',
];

export const mavenProject: ProjectKind = {
  rank: 30,
  sameReports: /\bmvn\b/,
  manifests: ['pom.xml'],
  describe(files, folder) {
    const parent =
      upFrom(folder).findLast((each) => readIn(files, each, 'pom.xml').includes('<module>')) ?? folder;
    // A module is built with those that it needs, so that none comes from a registry, unpatched.
    const module = [
      '-f',
      posix.join(posix.relative(folder, parent), 'pom.xml'),
      '-am',
      '-pl',
      posix.relative(parent, folder),
    ];
    const mvn = ['mvn -B $MAVEN_SKIPS', ...(parent === folder ? [] : module.map(shellWord))].join(' ');
    const test = `${mvn} -Dmaven.test.failure.ignore test`;
    return {
      tool: 'maven',
      // Maven fetches a plugin, and Surefire its provider, only when they first run.
      setup: test,
      build: `${mvn} -o test-compile`,
      test: {
        run: test.replace(' -B ', ' -B -o '),
        format: 'junit',
        report: '**/surefire-reports/TEST-*.xml',
      },
      env: { MAVEN_SKIPS: SKIPPED.map((name) => `-D${name}.skip`).join(' ') },
    };
  },
};
