import { posix } from 'node:path';
import type { TestCommand } from './common/project.ts';
import { shellWord } from './common/shell.ts';
import { loneRunnerCall, writeRunnerCall } from './javascript/test-runners.ts';

const SUPPORT = /(^|\/)_{0,2}(fixtures?|helpers?|support|utils?|mocks?|setup|common|data|testdata)_{0,2}[./]/;

const holdsJavaScriptTests = (path: string): boolean =>
  /\.[cm]?[jt]sx?$/.test(path) &&
  !/\.(d|test-d|config)\.\w+$/.test(path) &&
  (/[._-](test|spec)\.\w+$/.test(path) || !SUPPORT.test(path));

interface Focus {
  holdsTests(path: string): boolean;
  command(paths: string[]): string;
}

const wordsFor = (paths: string[]): string[] => [...new Set(paths)].map((path) => shellWord(`./${path}`));

/** How to narrow one of the commands that we worked out to some of its test files. */
export function focusFor({ run, format }: Pick<TestCommand, 'run'> & { format: string }): Focus | undefined {
  if (format === 'pytest') {
    return {
      holdsTests: (path) => /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/.test(path),
      command: (paths) => [run.replace(/ -m pytest.*/, ' -m pytest'), ...wordsFor(paths)].join(' '),
    };
  }
  if (format === 'go') {
    return {
      holdsTests: (path) => path.endsWith('_test.go'),
      command: (paths) => [run.replace(' ./...', ''), ...wordsFor(paths.map(posix.dirname))].join(' '),
    };
  }
  if (run.startsWith('mvn ')) {
    const classes = (paths: string[]): string => paths.map((path) => posix.parse(path).name).join(',');
    return {
      holdsTests: (path) => /(^|\/)(Test\w*|\w*(Tests?|TestCase))\.(java|kt|groovy)$/.test(path),
      command: (paths) =>
        `${run} -Dtest=${classes(paths)} -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false`,
    };
  }
  const call = loneRunnerCall(run);
  return (
    call && {
      holdsTests: holdsJavaScriptTests,
      command: (paths) => writeRunnerCall({ ...call, targets: wordsFor(paths) }, 0),
    }
  );
}
