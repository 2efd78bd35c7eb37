import { logSection } from '../../evidence/evidence.ts';
import type { Tree } from '../../evidence/gate.ts';
import type { Crash } from '../../languages/common/crash.ts';
import { sanitizerEnvironment, withSanitizerFlag } from '../../languages/common/sanitizers/options.ts';
import { readCrashes, stackEnv } from '../../languages/read-crashes.ts';
import { removeFolder } from '../../sandbox/folders.ts';
import { type Ending, INSIDE, type Mount, type Write } from '../../sandbox/sandbox.ts';
import { describeEnding, signalOfStatus } from '../../workspace/endings.ts';
import { Unavailable } from '../../workspace/unavailable.ts';
import { runStep } from '../../workspace/workspace.ts';
import { type Bytes, toBuffer } from '../inputs/bytes/bytes.ts';
import { folderOf, readOrDigest, readStart } from '../inputs/bytes/files.ts';

const RESULTS = '.batch';
/** Every input is run in this folder, so that a path which a program prints is always the same. */
const CURRENT = `${INSIDE.home}/${RESULTS}/current`;
const TIMED_OUT = 124;
/** After this many hangs, a batch waits only a share as long for each input, so that it can finish. */
export const MOST_FULL_WAITS = 3;
export const BRIEF_SHARE = 0.2;
/** Any other status past 128 is more likely a negative error code. */
const FATAL_SIGNAL = /^SIG(SEGV|BUS|ILL|FPE|ABRT|TRAP|SYS|KILL|PIPE|XCPU|XFSZ)$/;

// A sandbox takes longer to start than most programs take to run, so one serves many inputs.
const SCRIPT = `
__hangs=0 __index=0 __spent=0
__clock() { read -r __now __idle < /proc/uptime; __now=\${__now%.*}\${__now#*.}0; }
while [ -e ${INSIDE.input}/$__index ] && [ $__spent -lt "$__budget" ]; do
  __extension=
  [ -e ${INSIDE.input}/$__index.extension ] && read -r __extension < ${INSIDE.input}/$__index.extension
  __file=${CURRENT}/input$__extension
  export "$__variable=$__file"
  mkdir -p ${CURRENT} && cat ${INSIDE.input}/$__index > "$__file" || exit
  __clock; __started=$__now
  timeout -k 1 "$__seconds" /bin/sh -c "$__run" </dev/null >${CURRENT}/out 2>${CURRENT}/err
  __status=$?
  __clock
  if [ $__status = ${TIMED_OUT} ]; then __hangs=$((__hangs + 1)); else __spent=$((__spent + __now - __started)); fi
  [ $__hangs = ${MOST_FULL_WAITS} ] && __seconds=$__brief
  echo $__status > ${CURRENT}/status && mv ${CURRENT} ${CURRENT}/../$__index || exit
  __index=$((__index + 1))
done`;

export interface Batch {
  /** Finds each input in the file `$INPUT`. */
  command: string;
  /** For one input. */
  timeoutMs: number;
  /** For them all. */
  withinMs?: number;
  /** A search's time, after which no input is begun. Hangs use none of it. */
  budgetMs?: number;
  /** Waits the full time for every input, however many hang. */
  isPatient?: boolean;
  /** Replaces the name `INPUT`. */
  variable?: string;
  /** Of `$INPUT`, with its dot. */
  extensionOf?(input: Bytes): string;
  env?: Record<string, string>;
  mounts?: Mount[];
  /** Leaves sanitizer reports on stderr, for a program that prints part of each report itself. */
  reportsInline?: boolean;
  /** Leaves frames as addresses. Naming them takes ten times as long as crashing. */
  unnamed?: boolean;
  ignoresLeaks?: boolean;
  sanitizerFlag?: string;
}

export interface InputRun {
  ending: Ending;
  /** Past 1 MiB, a digest stands for the rest. */
  stdout: Bytes;
  stderr: Bytes;
  /** All that it printed, and its sanitizers' logs. */
  output: string;
  crashes: Crash[];
  /** `$INPUT` as the run left it. */
  inputAfter: Bytes;
}

export const isHang = ({ type }: Crash): boolean => type === 'timeout';

export const crashesOf = (runs: InputRun[]): Crash[] => runs.flatMap(({ crashes }) => crashes);

function death(ending: Ending): Crash[] {
  const limit =
    ending.kind === 'stopped' && { time: 'timeout', memory: 'out-of-memory' }[ending.limit as string];
  const type =
    ending.kind === 'exited'
      ? FATAL_SIGNAL.exec(signalOfStatus(ending.status) ?? '')?.[1]
      : limit || 'endless-output';
  return type ? [{ tool: 'process', type, stack: [], excerpt: `[${describeEnding(ending)}]` }] : [];
}

async function readRun(files: Write[], stopped?: Ending): Promise<InputRun> {
  const named = (name: string): Write | undefined => files.find(({ path }) => path.endsWith(`/${name}`));
  const read = (name: string): Promise<Bytes> => readStart(named(name));
  const logs = files.filter(({ path }) => path.includes('/sanitizer.'));
  const [stdout = '', ...rest] = await Promise.all([
    readOrDigest(named('out')),
    read('err'),
    ...logs.map((log) => readStart(log)),
  ]);
  const status = Number((await read('status')) || Number.NaN);
  const ending: Ending =
    stopped ?? (status === TIMED_OUT ? { kind: 'stopped', limit: 'time' } : { kind: 'exited', status });
  const output = toBuffer([stdout, ...rest].filter(Boolean).join('\n')).toString();
  const { reports, traces } = readCrashes(output);
  const fatal = status === 0 ? [] : traces.filter(({ meaning }) => meaning === undefined);
  // A panic ends in an abort, which the fuzzer reports again.
  const crashes = [...fatal, ...reports.filter(({ tool }) => tool !== 'fuzzer' || fatal.length === 0)];
  const inputAfter = await readStart(files.find(({ path }) => /\/input[^/]*$/.test(path)));
  return {
    ending,
    stdout,
    stderr: rest[0] ?? '',
    output,
    crashes: crashes.length > 0 ? crashes : death(ending),
    inputAfter,
  };
}

/** Runs a command once for each input, in order. The list of runs is shorter if time ran out. */
export async function runBatch(tree: Tree, batch: Batch, inputs: Bytes[]): Promise<InputRun[]> {
  if (inputs.length === 0) return [];
  const { workspace, layer } = tree;
  const { services, limits } = workspace.case;
  const env: Record<string, string> = { ...stackEnv(true), ...workspace.case.env, ...batch.env };
  if (batch.unnamed) Object.assign(env, stackEnv(false), withSanitizerFlag(env, 'symbolize=0'));
  if (batch.ignoresLeaks) Object.assign(env, withSanitizerFlag(env, 'detect_leaks=0'));
  if (batch.sanitizerFlag) Object.assign(env, withSanitizerFlag(env, batch.sanitizerFlag));
  const files = new Map(inputs.map((input, index) => [String(index), input]));
  for (const [index, input] of inputs.entries())
    if (batch.extensionOf) files.set(`${index}.extension`, `${batch.extensionOf(input)}\n`);
  const source = await folderOf(workspace, files);
  const withinMs = Math.min(batch.withinMs ?? Infinity, limits.timeoutMs + batch.timeoutMs);
  const result = await runStep(workspace, {
    command: SCRIPT,
    layer,
    services,
    timeoutMs: Math.max(1, Math.ceil(withinMs)),
    mounts: [{ source, target: INSIDE.input }, ...(batch.mounts ?? [])],
    env: {
      ...env,
      ...sanitizerEnvironment(env, batch.reportsInline ? undefined : `${CURRENT}/sanitizer`),
      __variable: batch.variable ?? 'INPUT',
      __run: batch.command,
      __seconds: String(batch.timeoutMs / 1000),
      __brief: String((batch.timeoutMs * (batch.isPatient ? 1 : BRIEF_SHARE)) / 1000),
      __budget: String(Math.ceil(Math.min(batch.budgetMs ?? Infinity, Number.MAX_SAFE_INTEGER))),
    },
  });
  try {
    const { ending } = result;
    if (ending.kind === 'sandbox-failed' || ending.kind === 'service-failed') {
      const blame = ending.kind === 'sandbox-failed' ? 'infrastructure' : 'case';
      throw new Unavailable(ending.kind, blame, `A command ${describeEnding(ending)}.`, result.services);
    }
    if (ending.kind === 'exited' && ending.status !== 0) {
      const summary = `A run of \`${batch.command}\` removed the files that its inputs are passed in.`;
      throw new Unavailable('check-broken', 'patch', summary, result.transcript);
    }
    const byRun = new Map<string, Write[]>();
    for (const write of await result.writes('home')) {
      const [top, run = ''] = write.path.split('/');
      if (top === RESULTS) byRun.set(run, [...(byRun.get(run) ?? []), write]);
    }
    const runs: InputRun[] = [];
    while (runs.length < inputs.length && byRun.has(String(runs.length)))
      runs.push(await readRun(byRun.get(String(runs.length)) ?? []));
    if (ending.kind !== 'stopped' || ending.limit === 'time' || runs.length === inputs.length) return runs;
    // One input took the whole sandbox down. That costs the others nothing.
    runs.push(await readRun(byRun.get('current') ?? [], ending));
    const rest = { ...batch, withinMs: withinMs - result.durationMs };
    return rest.withinMs > 0 ? [...runs, ...(await runBatch(tree, rest, inputs.slice(runs.length)))] : runs;
  } finally {
    await Promise.all([removeFolder(result.folder), removeFolder(source)]);
  }
}

export const logInputRun = (title: string, command: string, { ending, output }: InputRun): string =>
  logSection(title, command, ending, output);
