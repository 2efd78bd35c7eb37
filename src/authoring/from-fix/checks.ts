// The checks that lay a fix's tests over any tree, and run them.

import { posix } from 'node:path';
import type { Case, TestCheck } from '../../case/case.ts';
import { WHOLE_RUN } from '../../gates/own-tests/run-tests.ts';
import { shellWord } from '../../languages/common/shell.ts';
import { focusFor } from '../../languages/narrow.ts';
import { isNativeFile } from '../../languages/native.ts';
import { parseFile } from '../../syntax/parse.ts';
import type { DraftFile } from '../draft.ts';
import { restoring, storedName } from '../stored-copy.ts';
import type { Reproducer } from './selection.ts';
import type { TestFile } from './split.ts';
import { rulesFor, TEST_FILE_RULES } from './test-file-rules.ts';

/** What the check exits with when the run fails with no test to name. */
const FAILED = 70;
const NOT_LAID = 126;

export interface FixSuite {
  theCase: Case;
  test: TestCheck;
  /** The user's own command is run as it was given. */
  isDetected: boolean;
}

export interface DraftCheck {
  fields: object;
  files: [string, DraftFile][];
}

/** A comment at the end of the user's command must not swallow the parenthesis. */
const grouped = (command: string): string => `(${command}${command.includes('#') ? '\n' : ''})`;

const placeOf = (folder: string, { path, isInline }: TestFile): string =>
  posix.join(folder, isInline ? 'appended' : 'tree', storedName(path));

const caseFiles = (folder: string, files: TestFile[]): DraftCheck['files'] =>
  files.map((file) => {
    const inline = file.isInline ? rulesFor(file.path)?.inline : undefined;
    const content = inline?.asAppendix(parseFile, file.content.toString()) ?? file.content;
    return [placeOf(folder, file), { content, executable: file.executable }];
  });

const compilingRunner = ({ format }: TestCheck) =>
  TEST_FILE_RULES.find(({ runner }) => runner?.format === format)?.runner;

function laying({ theCase, test }: FixSuite, folder: string, files: TestFile[], deleted: string[]): string {
  const inTree = (path: string): string => shellWord(`./${posix.relative(theCase.workdir, path)}`);
  const needsBuild =
    !compilingRunner(test) &&
    files.some(({ path }) => isNativeFile(path) || rulesFor(path)?.builtFirst?.test(path));
  const steps = [
    deleted.length > 0 && `rm -f ${deleted.map(inTree).join(' ')}`,
    files.some(({ isInline }) => !isInline) && restoring(`"$CASE_DIR/${folder}/tree"`, inTree('.')),
    ...files
      .filter(({ isInline }) => isInline)
      .map((file) => `cat "$CASE_DIR"/${shellWord(placeOf(folder, file))} >> ${inTree(file.path)}`),
    needsBuild && theCase.build && `${grouped(theCase.build)} >&2`,
  ];
  return `${steps.filter(Boolean).join(' && ')} || exit ${NOT_LAID}`;
}

/** The suite's command, for these files alone where its runner allows. */
function running({ theCase, test, isDetected }: FixSuite, paths: string[]): string {
  const focus = isDetected ? focusFor(test) : undefined;
  const own = paths
    .map((path) => posix.relative(theCase.workdir, path))
    .filter((path) => focus?.holdsTests(path));
  return focus && own.length > 0 ? focus.command(own) : test.run;
}

/** Another test of the same program could crash it, or take long. */
function onlyTest({ test, isDetected }: FixSuite, id: string): string {
  const options = isDetected && id !== WHOLE_RUN && compilingRunner(test)?.onlyTest(id);
  return options ? ` ${options}` : '';
}

export function reproducerCheck(suite: FixSuite, { id, files, holder }: Reproducer): DraftCheck {
  const folder = 'checks/reproducer';
  const command = running(suite, holder ? [holder] : files.map(({ path }) => path)) + onlyTest(suite, id);
  const isNamed = id !== WHOLE_RUN;
  const run = `${laying(suite, folder, files, [])}\n${isNamed ? command : `${grouped(command)} || exit ${FAILED}`}`;
  return {
    fields: { name: 'reported', kind: 'reproducer', run, shows: isNamed ? { test: id } : { exit: FAILED } },
    files: caseFiles(folder, files),
  };
}

export function maintainerCheck(suite: FixSuite, files: TestFile[], deleted: string[]): DraftCheck {
  const folder = 'hidden/maintainer';
  const { format, report } = suite.test;
  const paths = files.map(({ path }) => path);
  const run = `${laying(suite, folder, files, deleted)}\n${running(suite, paths)}`;
  return {
    fields: { name: 'maintainer', kind: 'maintainer', hidden: true, run, format, report },
    files: caseFiles(folder, files),
  };
}
