import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { PatchedFile } from './patched-file.ts';
import type { Survey } from './survey.ts';

// It runs compiled, even when the verifier runs from its sources.
const MAIN = fileURLToPath(new URL('../../../dist/syntax/mutants/survey-main.js', import.meta.url));
const LIMITS = { timeout: 60_000, killSignal: 'SIGKILL', maxBuffer: 2 ** 26 } as const;

/** Surveys in another process, since a file can abort a native parser or keep it busy. Then no file was read. */
export async function surveyApart(
  files: PatchedFile[],
  mostMutants: number,
  signal?: AbortSignal,
): Promise<Survey> {
  const running = promisify(execFile)(process.execPath, ['--max-old-space-size=1024', MAIN], {
    ...LIMITS,
    env: {},
    signal,
  });
  running.child.stdin?.on('error', () => {}).end(JSON.stringify([files, mostMutants]));
  try {
    return JSON.parse((await running).stdout) as Survey;
  } catch {
    signal?.throwIfAborted();
    return { unread: files.map(({ path }) => path), statements: [], mutants: [], leftOut: 0 };
  }
}
