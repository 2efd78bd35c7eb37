import { type ChildProcess, fork } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { FileTexts } from './edits.ts';
import type { PatchedFile } from './mutants/patched-file.ts';
import type { Survey } from './mutants/survey.ts';
import type { PatchLeads } from './read-leads.ts';

interface LeadsJob {
  patch: FileTexts[];
  reference: FileTexts[];
  /** The base, and its files that the patch leaves alone. */
  folder: string;
  paths: string[];
}

export type ParserJob = LeadsJob | { files: PatchedFile[]; mostMutants: number };
type ParserAnswer<Answer> = Answer | { problem: string };

/** Compiled code, whether this module runs from `src` or from `dist`. */
const MAIN = fileURLToPath(new URL('../../dist/syntax/parser-main.js', import.meta.url));
const LEADS_TIMEOUT_MS = 20_000;
const SURVEY_TIMEOUT_MS = 60_000;
const MOST_IDLE = 4;

/** Kept for the next patch, as one takes longer to start than to read most patches. They end with this process. */
const idle: ChildProcess[] = [];

function takeParser(): ChildProcess {
  const kept = idle.pop();
  if (kept?.connected) return kept;
  const parser = fork(MAIN, {
    execArgv: ['--max-old-space-size=1024'],
    env: {},
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  // A failure to start or to send also closes it, and is told then.
  parser.on('error', () => parser.kill('SIGKILL'));
  parser.unref();
  parser.channel?.unref();
  return parser;
}

/**
 * Does a job in another process. The parsers are native code, which a file can abort or keep busy for
 * minutes, and the patch chooses the files.
 */
async function askParser<Answer extends object>(
  job: ParserJob,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<ParserAnswer<Answer>> {
  signal?.throwIfAborted();
  const parser = takeParser();
  const answer = await new Promise<ParserAnswer<Answer>>((resolve) => {
    const finish = (result: ParserAnswer<Answer>): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', onFailure);
      parser.off('message', finish).off('close', onFailure);
      resolve(result);
    };
    const onFailure = (): void => finish({ problem: 'the parser failed' });
    const timer = setTimeout(() => finish({ problem: `it took over ${timeoutMs / 1000}s` }), timeoutMs);
    signal?.addEventListener('abort', onFailure);
    parser.on('message', finish).on('close', onFailure).send(job);
  });
  if ('problem' in answer || idle.length >= MOST_IDLE) parser.kill('SIGKILL');
  else idle.push(parser);
  signal?.throwIfAborted();
  return answer;
}

export const readApart = (job: LeadsJob, signal?: AbortSignal, timeoutMs = LEADS_TIMEOUT_MS) =>
  askParser<PatchLeads>(job, timeoutMs, signal);

/** If the parser fails, no file was read. */
export async function surveyApart(
  files: PatchedFile[],
  mostMutants: number,
  signal?: AbortSignal,
): Promise<Survey> {
  const answer = await askParser<Survey>({ files, mostMutants }, SURVEY_TIMEOUT_MS, signal);
  return 'problem' in answer
    ? { unread: files.map(({ path }) => path), statements: [], mutants: [], leftOut: 0 }
    : answer;
}
