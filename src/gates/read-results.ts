import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Check } from '../case/case.ts';
import { readCtest } from '../languages/c/reports/ctest.ts';
import { isCtestLog } from '../languages/c/reports/ctest-cases.ts';
import { readJunit } from '../languages/common/reports/junit.ts';
import { readTap } from '../languages/common/reports/tap.ts';
import type { TestReport } from '../languages/common/reports/test-report.ts';
import { matcher } from '../languages/files.ts';
import { readGo } from '../languages/go/report.ts';
import { readPytest } from '../languages/python/reports/pytest.ts';
import { readCargo } from '../languages/rust/report.ts';
import type { Write } from '../sandbox/sandbox.ts';

/** The text of the files that a run wrote. Past the output limit, the rest count as missing. */
export async function readWritten(
  writes: Write[],
  wanted: (path: string) => boolean,
  limitBytes: number,
): Promise<string[]> {
  const texts: string[] = [];
  let room = limitBytes;
  const files = writes.filter(({ path, kind }) => kind === 'file' && wanted(path));
  // The order decides how tests of one name are numbered, and a folder's own order differs from run to run.
  for (const write of files.sort((a, b) => (a.path < b.path ? -1 : 1))) {
    room -= write.size;
    if (room >= 0) texts.push(await readFile(write.hostPath, 'utf8').catch(() => ''));
  }
  return texts;
}

export interface RunFiles {
  stdout: string;
  stderr: string;
  /** Only what this very run wrote, so that a report which came with the patch is never read. */
  treeWrites: Write[];
  pytestFiles: string[];
}

export async function readTests(
  check: Check,
  files: RunFiles,
  workdir: string,
  limitBytes: number,
): Promise<TestReport> {
  const ctestLogs = (): Promise<string[]> => readWritten(files.treeWrites, isCtestLog, limitBytes);
  switch (check.format) {
    case 'tap':
      return readTap(files.stdout);
    case 'pytest':
      return readPytest({ stdout: files.stdout, files: files.pytestFiles });
    case 'go':
      return readGo(files.stdout);
    case 'cargo':
      return readCargo(files.stdout, files.stderr);
    case 'ctest':
      return readCtest(files.stdout, await ctestLogs());
    case 'junit': {
      const glob = check.report ?? '**/*.xml';
      const documents = await readWritten(files.treeWrites, matcher([join(workdir, glob)]), limitBytes);
      return documents.length > 0
        ? readJunit(documents, await ctestLogs())
        : { tests: [], problem: `The run wrote no file that matches ${glob}.` };
    }
    default:
      return { tests: [] };
  }
}
