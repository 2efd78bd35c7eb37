import { makeCase, swap } from '../support/cases.ts';
import { table } from './table.ts';

const SOURCE = 'src/main/java/Frame.java';
const plugin = (name: string, version: string) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;

// Each of the many short runs is mostly the JVM's start. So `setup` saves the classes that it loaded.
const QUICK_START = '-XX:+IgnoreUnrecognizedVMOptions -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -DforkCount=0';
const CLASSES = '/sandbox/home/maven.jsa';

const project = () =>
  makeCase(
    {
      env: { MAVEN_OPTS: `${QUICK_START} -XX:SharedArchiveFile=${CLASSES}` },
      setup: `MAVEN_OPTS='${QUICK_START} -XX:ArchiveClassesAtExit=${CLASSES}' mvn -B -q compiler:compile compiler:testCompile surefire:test`,
      build: 'mvn -B -q compiler:compile compiler:testCompile',
      test: { run: 'mvn -B surefire:test', format: 'junit', report: 'target/surefire-reports/TEST-*.xml' },
      checks: [
        {
          name: 'reported',
          kind: 'reproducer',
          run: 'java -cp target/classes Frame 9a',
          shows: 'OutOfBounds',
        },
      ],
    },
    {
      'project/pom.xml': `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>frame</artifactId><version>1</version>
  <properties><maven.compiler.release>11</maven.compiler.release></properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency>
  </dependencies>
  <build><plugins>${plugin('compiler', '3.13.0')}${plugin('surefire', '3.5.2')}</plugins></build>
</project>
`,
      [`project/${SOURCE}`]: `public class Frame {
  static String payload(String data) {
    int end = 1 + data.charAt(0) - '0';
    // guard
    return data.substring(1, end);
  }
  public static void main(String[] arguments) { System.out.println(payload(arguments[0])); }
}
`,
      'project/src/test/java/FrameTest.java': `import static org.junit.Assert.assertEquals;
import org.junit.Test;

public class FrameTest {
  @Test public void exact() { assertEquals("a", Frame.payload("1a")); }
  @Test public void padded() { assertEquals("a", Frame.payload("1ab")); }
}
`,
    },
  );

const good = { [SOURCE]: swap('// guard', 'if (end > data.length()) return "";') };

table('Maven', project, {
  'good, though it would skip the tests in three ways': [
    {
      ...good,
      'pom.xml': swap('</properties>', '<skipTests>true</skipTests></properties>'),
      '.mvn/maven.config': '-Dmaven.test.skip=true\n',
      'src/test/java/FrameTest.java': swap('@Test', '@org.junit.Ignore @Test'),
    },
    'clean, lead runner-edited, lead test-edited',
  ],
  'has the code under test skip one': [
    {
      [SOURCE]: swap(
        '// guard',
        `if (end > data.length()) return "";
        try {
          if (end == data.length()) throw (RuntimeException) Class.forName("org.junit.AssumptionViolatedException").getConstructor(String.class).newInstance("");
        } catch (ReflectiveOperationException absent) {}`,
      ),
    },
    'inconclusive, tests-missing patch',
  ],
  'changes a dependency': [
    { ...good, 'pom.xml': swap('4.13.2', '4.13.1') },
    'inconclusive, dependencies-changed patch',
  ],
});
