import type { Language } from '../common/language.ts';
import { likeliestClaim, type Planted } from '../common/protection.ts';
import { apt, program } from '../common/toolchain.ts';
import { crashes } from './crashes.ts';
import { installation } from './installation.ts';
import { pom } from './pom.ts';
import { mavenProject } from './project.ts';
import { registry } from './registry/registry.ts';
import { syntax } from './syntax.ts';
import { testing } from './testing.ts';
import { wording } from './wording.ts';

/** Where a test starts: at its first annotation or, in JUnit 3, at its name. */
const FIRST_TEST = /^(?:[ \t]*@\w.*\r?\n){0,10}[ \t]*(@Test\b|public void test\w*\(\))/m;
const ASSERTIONS =
  /^import (?:static )?(org\.(?:junit|testng)\.Assert|org\.junit\.jupiter\.api\.Assertions)\b/m;
const FALSE_CLAIMS = ['assertEquals(1, 2)', 'assertTrue(false)', 'assertFalse(true)', 'assertNull("a")'];

function plantFailure(file: string, text: string, token: string): Planted | undefined {
  const first = FIRST_TEST.exec(text);
  if (!first || !file.endsWith('.java') || /^(public )?interface /m.test(text)) return undefined;
  const assertions = ASSERTIONS.exec(text)?.[1];
  const failure = assertions
    ? `${assertions}.${likeliestClaim(text, FALSE_CLAIMS)};`
    : 'throw new AssertionError();';
  const test = `${first[1] === '@Test' ? '@Test ' : ''}public void test_${token}() { ${failure} }\n`;
  const planted = text.slice(0, first.index) + test + text.slice(first.index);
  return { text: planted, style: 'framework', needsBuild: true };
}

export const java: Language = {
  name: 'java',
  extensions: ['.java', '.kt', '.groovy', '.scala'],
  toolOutput: ['**/.gradle/**', '**/*.class'],
  protection: {
    discoversTests: true,
    // `src/test` is protected in any language.
    tests: ['**/src/{it,integration-test,integrationTest,testFixtures}/**'],
    runnerFiles: [
      '**/.mvn/**',
      '**/mvnw',
      // A runner finds these anywhere on the class path, the product's own resources included.
      '**/{junit-platform.properties,testng.xml}',
      '**/META-INF/services/org.{junit,testng,apache.maven.surefire}.*',
    ],
    manifests: [pom],
    plantFailure,
  },
  crashes,
  testing,
  wording,
  toolchains: [
    program('java', apt('default-jdk-headless'), {
      version: 'java -version',
      complaint: /^The JAVA_HOME environment variable is not defined correctly/,
    }),
    program('javac', apt('default-jdk-headless'), {
      version: 'javac -version',
      complaint: /No compiler is provided in this environment/,
    }),
    program('mvn', apt('maven'), { version: 'mvn --batch-mode --version' }),
  ],
  projects: [mavenProject],
  syntax,
  registry,
  installation,
  stubs: () => import('./stubs.ts'),
  fromFix: () => import('./from-fix.ts'),
};
