// Preloaded into every Node process of an instrumented run, inside the sandbox. It reports which lines ran.
import type { Profiler } from 'node:inspector';
import type { SourceMap, SourceMapPayload } from 'node:module';

// Taken now: the code under test may replace any of them.
const { existsSync, readFileSync, writeFileSync }: typeof import('node:fs') = require('node:fs');
const { Session }: typeof import('node:inspector') = require('node:inspector');
const modules: typeof import('node:module') = require('node:module');
const { dirname, resolve }: typeof import('node:path') = require('node:path');
const { fileURLToPath }: typeof import('node:url') = require('node:url');
const { isMainThread, threadId }: typeof import('node:worker_threads') = require('node:worker_threads');

const POLL_MS = 100;
/** The `else` of a branch that never ran is inside the range of its `if`, which did. */
const WORDS = /\b(?!else\b)[\w$]+/g;

const job = JSON.parse(readFileSync(resolve(__dirname, 'v8-job.json'), 'utf8')) as {
  tree: string;
  reports: string;
  lastCall: string;
  files: string[];
};
const session = new Session();
const reportName = `${job.reports}/${process.pid}-${threadId}-${Date.now()}`;
let reportsWritten = 0;

/** A session in the same thread answers before `post` returns. */
function ask<Answer>(method: string, parameters: object = {}): Answer | undefined {
  let answer: Answer | undefined;
  session.post(method, parameters, (_error, result) => {
    answer = result as Answer;
  });
  return answer;
}

const pathOf = (url: string): string =>
  url.startsWith('file:') ? fileURLToPath(url) : url.replace(/\?.*/, '');

/** The script's source map, and the file that each of its sources is. */
function mapOf(path: string, text: string): { map: SourceMap; paths: Map<string, string> } | undefined {
  const url = [...text.matchAll(/^\/\/# sourceMappingURL=(\S+)/gm)].at(-1)?.[1];
  if (!url) return undefined;
  const isInline = url.startsWith('data:');
  const file = isInline ? path : resolve(dirname(path), decodeURI(url));
  if (!isInline && !existsSync(file)) return undefined;
  const json = isInline
    ? Buffer.from(url.slice(url.indexOf(',') + 1), 'base64').toString()
    : readFileSync(file, 'utf8');
  const payload = JSON.parse(json) as SourceMapPayload;
  const locate = (source: string): string =>
    resolve(
      dirname(file),
      pathOf(payload.sourceRoot ?? ''),
      pathOf(source.replace(/^webpack:\/\/[^/]*/, job.tree)),
    );
  const paths = new Map((payload.sources ?? []).map((source) => [source, locate(source ?? '')]));
  const isWanted = [...paths.values()].some((source) => job.files.includes(source));
  return isWanted ? { map: new modules.SourceMap(payload), paths } : undefined;
}

function* linesRun({
  scriptId,
  url,
  functions,
}: Profiler.ScriptCoverage): Iterable<[file: string, line: number]> {
  const path = pathOf(url);
  const isChanged = job.files.includes(path);
  if (
    !isChanged &&
    (!path.startsWith('/') ||
      (!path.startsWith(job.tree) && !path.startsWith('/tmp/')) ||
      path.includes('/node_modules/'))
  )
    return;
  const text = ask<{ scriptSource: string }>('Debugger.getScriptSource', { scriptId })?.scriptSource ?? '';
  const original = isChanged ? readFileSync(path, 'utf8').replace(/^\uFEFF/, '') : undefined;
  const mapped = text === original ? undefined : mapOf(path, text);
  // Node strips types by blanking them, and a runner's wrapper shares the first line. Any other change moves lines.
  const keepsLines =
    original !== undefined &&
    ((text.split('\n', 1)[0]?.includes(original.split('\n', 1)[0] ?? '') && text.includes(original)) ||
      text.split('\n\n//# sourceURL')[0]?.length === original.length);
  if (!mapped && !keepsLines) return;

  const hasRun = new Uint8Array(text.length);
  // V8 lists an outer range before those inside it.
  for (const { startOffset, endOffset, count } of functions.flatMap(({ ranges }) => ranges))
    hasRun.fill(Number(count > 0), startOffset, endOffset);
  let offset = 0;
  for (const [line, code] of text.split('\n').entries()) {
    for (const { index: column } of code.matchAll(WORDS)) {
      if (!hasRun[offset + column]) continue;
      const entry = mapped?.map.findEntry(line, column);
      if (!entry) yield [path, line + 1];
      else if ('originalLine' in entry && entry.generatedLine === line)
        yield [mapped?.paths.get(entry.originalSource) ?? '', entry.originalLine + 1];
    }
    offset += code.length + 1;
  }
}

function report(): void {
  const scripts = ask<{ result: Profiler.ScriptCoverage[] }>('Profiler.takePreciseCoverage')?.result ?? [];
  const lines = new Map(job.files.map((file) => [file, new Set<number>()]));
  ask('Debugger.enable');
  for (const script of scripts) {
    try {
      for (const [file, line] of linesRun(script)) lines.get(file)?.add(line);
    } catch {
      // A script with a broken map shows no line as run, and must not fail the check.
    }
  }
  ask('Debugger.disable');
  const records = [...lines].flatMap(([file, run]) =>
    run.size > 0 ? [`SF:${file}`, ...[...run].map((line) => `DA:${line},1`), 'end_of_record\n'] : [],
  );
  if (records.length > 0 && existsSync(job.reports))
    writeFileSync(`${reportName}-${reportsWritten++}.v8.lcov`, records.join('\n'));
}

function hasInspector(): boolean {
  try {
    session.connect();
    return true;
  } catch {
    return false;
  }
}

// The first process of `node --test` has none. It only starts the others.
if (hasInspector()) {
  ask('Profiler.enable');
  ask('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  process.on('exit', report);

  const poll = setInterval(() => {
    if (!existsSync(job.lastCall)) return;
    clearInterval(poll);
    report();
  }, POLL_MS).unref();

  // Runners end their workers by this signal, and tests their servers.
  if (isMainThread) {
    process.once('SIGTERM', () => {
      report();
      if (process.listenerCount('SIGTERM') === 0) process.kill(process.pid, 'SIGTERM');
    });
  }
}
