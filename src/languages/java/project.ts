import { posix } from 'node:path';
import { capturesIn } from '../common/patterns.ts';
import { type ProjectKind, readIn, type TreeFiles, upFrom } from '../common/project.ts';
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

const ARTIFACT = /<artifactId>\s*([^<\s]+)/g;

const reactorOf = (files: TreeFiles, folder: string): string =>
  upFrom(folder).findLast((each) => readIn(files, each, 'pom.xml').includes('<module>')) ?? folder;

function modulesUsed(files: TreeFiles, folder: string, all: string[]): string[] {
  const without = (each: string, element: string): string =>
    readIn(files, each, 'pom.xml').replace(new RegExp(`<${element}>[^]*?</${element}>`, 'g'), '');
  const reactor = reactorOf(files, folder);
  // A module that only gathers others has no tests. What it declares, they inherit.
  if (readIn(files, folder, 'pom.xml').includes('<module>')) return [];
  const wanted = upFrom(folder).flatMap((each) =>
    capturesIn(without(each, 'dependencyManagement'), ARTIFACT),
  );
  return all.filter(
    (each) =>
      each !== folder &&
      wanted.includes(capturesIn(without(each, 'parent'), ARTIFACT)[0] ?? '') &&
      reactorOf(files, each) === reactor,
  );
}

export const mavenProject: ProjectKind = {
  rank: 30,
  sameReports: /\bmvn\b/,
  manifests: ['pom.xml'],
  uses: modulesUsed,
  isMember: (files, folder) => reactorOf(files, folder) !== folder,
  testsInnerPackages: (files, folder) => reactorOf(files, folder) === folder,
  describe(files, folder) {
    const parent = reactorOf(files, folder);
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
