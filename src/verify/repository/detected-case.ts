import { join } from 'node:path';
import { stringify } from 'yaml';
import type { Case } from '../../case/case.ts';
import { orList } from '../../case/problem.ts';
import type { TestCommand } from '../../languages/common/project.ts';
import { PROJECT_KINDS } from '../../languages/detect.ts';
import { guessFormat } from '../../languages/formats.ts';
import type { OtherSuite } from '../../languages/other-suites.ts';
import { parseCase } from '../../search/load-case.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { VerifyEvent, VerifyOptions } from '../options.ts';
import type { Repository } from './describe.ts';

/** The options that replace what is detected. */
export const OVERRIDES = ['setup', 'build', 'test', 'testFormat', 'testReport'] as const;

type Overrides = Pick<VerifyOptions, (typeof OVERRIDES)[number]>;

const MANIFESTS = PROJECT_KINDS.flatMap(
  ({ manifests, namedManifests }) => namedManifests ?? manifests.slice(0, 1),
);

function chooseTest(detected: TestCommand | undefined, { test, testFormat, testReport }: Overrides) {
  if (test === undefined) {
    if (!detected) return undefined;
    return { ...detected, ...(testFormat && { format: testFormat }), report: testReport ?? detected.report };
  }
  if (test.trim() === '')
    throw new InputError('--test needs a command: with no tests, there is no evidence.');
  const hasSameReports = PROJECT_KINDS.some(({ sameReports }) => sameReports?.test(test));
  const report = testReport ?? (hasSameReports && !testFormat ? detected?.report : undefined);
  const guessed = report ? 'junit' : guessFormat(test);
  return { run: test, format: testFormat ?? guessed ?? 'exit-code', report };
}

/** The case that a repository implies. It is stored with the run like any other, and has no files of its own. */
export function detectedCase(
  { root, commit, name, workdir, project }: Repository,
  overrides: Overrides,
  store: string,
  otherSuites: OtherSuite[] = [],
): Case {
  const test = chooseTest(project?.test, overrides);
  if (!test) {
    const lack = project
      ? (project.whyNoTests ?? 'it has no tests that we know how to run')
      : `it has no ${orList(MANIFESTS)}`;
    throw new InputError(
      `Cannot tell how to test ${join(root, workdir)}: at the base, ${lack}. Give --test, with --setup and --build if it needs them, or name a package with --workdir.`,
    );
  }
  const fields = {
    version: 1,
    id: name,
    source: { git: root, rev: commit },
    workdir,
    env: project?.env,
    setup: (overrides.setup ?? project?.setup)?.trim() || undefined,
    build: (overrides.build ?? project?.build)?.trim() || undefined,
    test,
    checks: otherSuites.length > 0 ? otherSuites.map((suite) => ({ ...suite, kind: 'behavior' })) : undefined,
  };
  const file = join(store, 'detected', 'case.yaml');
  try {
    return parseCase(stringify(fields, { lineWidth: 0 }), file);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // The user wrote flags, and no file.
    const problems = error.message
      .split('\n')
      .map((line) => line.replace(file, '').replace(/^:\d+:\d+: /, ''));
    throw new InputError(['The flags make no valid case:', ...problems].join('\n'));
  }
}

export function commandsEvent({ workdir, setup, build, env, checks }: Case, tool?: string): VerifyEvent {
  const { run: test = '', format: testFormat = '' } = checks[0] ?? {};
  return { type: 'commands', tool, workdir, setup, build, test, testFormat, env };
}
