import type { TestResult } from './common/reports/test-report.ts';
import { shellWord } from './common/shell.ts';
import { loneRunnerCall, writeRunnerCall } from './javascript/test-runners.ts';

const MOST_NAMES = 200;

const anyOf = (names: string[]): string =>
  `(${[...new Set(names)].map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|')})`;

/** Go selects subtests level by level, so the function that holds one stands for it. */
export const unitOf = ({ id, title }: TestResult, format: string): string =>
  format === 'go' ? title.replace(/\/.*/s, '') : id;

function nodeFilter(runner: string, titles: string[]): string | undefined {
  if (runner === 'mocha') return `--grep=^${anyOf(titles)}$`;
  // These match a test's title with those of its parents before it.
  if (runner === 'jest' || runner === 'vitest')
    return `--testNamePattern=(^| )${anyOf(titles.map((title) => title.replace(/.* > /, '')))}$`;
  return runner === 'node' || runner === 'tsx' ? `--test-name-pattern=^${anyOf(titles)}$` : undefined;
}

/** One of the commands that we worked out, narrowed to some of its tests. None if its runner cannot do that. */
export function onlyTests(
  { run, format }: { run: string; format: string },
  tests: TestResult[],
): string | undefined {
  if (tests.length === 0 || tests.length > MOST_NAMES) return undefined;
  const ids = tests.map(({ id }) => shellWord(id.replace(/ #\d+$/, '')));
  if (format === 'go')
    return `${run} -run ${shellWord(`^${anyOf(tests.map((test) => unitOf(test, format)))}$`)}`;
  if (format === 'pytest') return [run.replace(/ -m pytest.*/, ' -m pytest'), ...ids].join(' ');
  if (format === 'cargo') return [run, '-- --exact', ...ids].join(' ');
  const call = loneRunnerCall(run);
  const filter =
    call &&
    nodeFilter(
      call.runner.name,
      tests.map(({ title }) => title),
    );
  return filter && writeRunnerCall({ ...call, options: [...call.options, shellWord(filter)] }, 0);
}
