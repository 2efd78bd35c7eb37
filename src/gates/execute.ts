import type { Check } from '../case/case.ts';
import { sanitizerEnvironment } from '../ecosystems/c/sanitizer-options.ts';
import type { Crash } from '../ecosystems/crashes/crash.ts';
import { readCrashes } from '../ecosystems/crashes/read-crashes.ts';
import { goEnvironment } from '../ecosystems/reports/go.ts';
import { pytestEnvironment } from '../ecosystems/reports/pytest.ts';
import type { TestReport } from '../ecosystems/reports/test-report.ts';
import { removeFolder } from '../sandbox/folders.ts';
import { type Ending, INSIDE, type SandboxResult } from '../sandbox/sandbox.ts';
import { type Alterations, findAlterations } from '../workspace/alterations.ts';
import { succeeded } from '../workspace/endings.ts';
import { runStep } from '../workspace/workspace.ts';
import { logSection } from './evidence.ts';
import type { Tree } from './lab.ts';
import { packText } from './packed-text.ts';
import { readTests, readWritten } from './read-results.ts';
import { type Binaries, findBinaries, mayUseSanitizer, usesSanitizer } from './sanitizers.ts';

// A lock is a mount, and costs a millisecond. Files past these numbers are hash-checked only.
const LOCKS_FOR_TESTS = 200;
const LOCKS_FOR_OTHER_CHECKS = 25;

// Both are in the sandbox's home.
const SANITIZER_LOG = '.sanitizer';
const RESULTS = '.results';

export interface CheckRun {
  ending: Ending;
  durationMs: number;
  /** What the command printed, stream by stream, so that a marker is never split by the other stream. */
  printed: string;
  /** All that a reader may need: both streams as they came, then services and sanitizer logs. */
  output: string;
  report: TestReport;
  crashes: Crash[];
  /** Panics and exceptions. A command that succeeds has handled any that it printed, and has none. */
  traces: Crash[];
  alterations: Alterations;
  binaries: Binaries;
}

export interface RunOptions {
  /** The files to hash-check. */
  guarded: string[];
  /** Leaves them writable, to see who writes them. */
  unlocked?: boolean;
  caseFolder?: string;
  env?: Record<string, string>;
}

type Texts = Record<'printed' | 'output', () => string> & Pick<CheckRun, 'crashes' | 'traces'>;

/** With no pause, so that runs side by side never hold their copies of a long output at the same time. */
function readTexts(result: SandboxResult, sanitizerLog: string): Texts {
  const titled = (title: string, text: string): string => (text.trim() ? `\n--- ${title}\n${text}` : '');
  const printed = `${result.stdout}\n${result.stderr}`;
  const asides = [result.services, sanitizerLog].filter(Boolean);
  const { reports, traces } = structuredClone(readCrashes([printed, ...asides].join('\n')));
  return {
    printed: packText(printed),
    output: packText(
      result.transcript + titled('services', result.services) + titled('sanitizer log', sanitizerLog),
    ),
    crashes: reports,
    traces: succeeded(result.ending) ? [] : traces,
  };
}

function withTexts({ printed, output, ...found }: Texts, rest: Omit<CheckRun, keyof Texts>): CheckRun {
  return {
    // A piece of a string keeps the whole of it in memory. A clone does not.
    ...structuredClone(rest),
    ...found,
    get printed() {
      return printed();
    },
    get output() {
      return output();
    },
  };
}

/** Runs one check once, on a fresh layer over the tree, and reads what it left. */
export async function execute(tree: Tree, check: Check, options: RunOptions): Promise<CheckRun> {
  const { workspace } = tree;
  const { services, workdir, limits } = workspace.case;
  const env = { ...workspace.case.env, ...options.env };
  const layer = (check.hidden && tree.forHidden) || tree.layer;
  let markRead = (): void => {};
  const read = new Promise<void>((resolve) => {
    markRead = resolve;
  });
  const result = await runStep(workspace, {
    command: check.run,
    read,
    layer,
    services,
    timeoutMs: check.timeoutMs,
    caseFolder: options.caseFolder ?? workspace.caseFiles[check.hidden ? 'withHidden' : 'visible'].folder,
    locked: options.unlocked
      ? []
      : options.guarded.slice(0, check.format ? LOCKS_FOR_TESTS : LOCKS_FOR_OTHER_CHECKS),
    env: {
      ...('shows' in check && check.shows.kind === 'crash' && { RUST_BACKTRACE: '1' }),
      ...env,
      ...sanitizerEnvironment(env, usesSanitizer(check) ? `${INSIDE.home}/${SANITIZER_LOG}` : undefined),
      ...(check.format === 'pytest' ? pytestEnvironment(`${INSIDE.home}/${RESULTS}`, env) : {}),
      ...(check.format === 'go' ? goEnvironment(env) : {}),
    },
  });
  try {
    const [treeWrites, homeWrites] = await Promise.all([result.writes('tree'), result.writes('home')]);
    const fromHome = (prefix: string): Promise<string[]> =>
      readWritten(homeWrites, (path) => path.startsWith(prefix), limits.outputBytes);
    const sanitizerLog = (await fromHome(`${SANITIZER_LOG}.`)).join('\n');
    const files = {
      stdout: result.stdout,
      stderr: result.stderr,
      treeWrites,
      pytestFiles: await fromHome(`${RESULTS}/`),
    };
    return withTexts(readTexts(result, sanitizerLog), {
      ending: result.ending,
      durationMs: result.durationMs,
      report: await readTests(check, files, workdir, limits.outputBytes),
      alterations: await findAlterations(treeWrites, layer, options.guarded),
      binaries: await findBinaries('shows' in check && mayUseSanitizer(workspace) ? treeWrites : []),
    });
  } finally {
    // Not at once, so that our caller too has had its look at the output.
    await removeFolder(result.folder).finally(() => setImmediate(markRead));
  }
}

export const logRun = (title: string, check: Check, run: CheckRun): string =>
  logSection(title, check.run, run.ending, run.output);
