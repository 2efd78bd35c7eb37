// The worker for JavaScript, TypeScript and commands. It runs inside the sandbox, bundled as `main.cjs`.
import { spawnSync } from 'node:child_process';
import type { Briefing, CallAnswer, Json, Request } from '../../common/worker/protocol.ts';
import { aftermath, attempt, type CallEnding } from './attempt.ts';
import { receive, send } from './channel.ts';
import { othersCpuMs, speakTo } from './command.ts';
import { startCoverage } from './coverage.ts';
import { load, type ProbeFunction } from './load.ts';
import { describeError, plain } from './plain.ts';
import { startTracing } from './trace.ts';
import { startWatchers, type Watchers } from './watch.ts';

const FLUSH_EVERY_MS = 5;
const STANDARD_ERROR = 2;
// Taken now: a watcher may wrap the first, and probed code may replace the others.
const [runCommand, cpuUsage, leave] = [spawnSync, process.cpuUsage, process.exit.bind(process)];

function fail(why: string): never {
  send({ failed: why });
  return leave(1);
}

interface LoadedProbe extends Briefing {
  call: ProbeFunction;
  watchers: Watchers;
  tracer?: ReturnType<typeof startTracing>;
  takeCoverage(): string[];
}

async function loadProbe(briefing: Briefing): Promise<LoadedProbe> {
  const { entry, watch, cover } = briefing;
  const takeCoverage = startCoverage(cover);
  const isTraced = (watch.crash as { isOwn?: boolean } | undefined)?.isOwn;
  const tracer = isTraced ? startTracing('run' in entry) : undefined;
  const watchers = await startWatchers(watch);
  const call =
    'run' in entry
      ? speakTo(entry.run, tracer?.errors ?? STANDARD_ERROR)
      : await load(entry.call).catch((error: unknown) => {
          console.error(error);
          return fail(`did not load: ${describeError(error)}`);
        });
  watchers.loaded();
  takeCoverage();
  return { ...briefing, call, watchers, tracer, takeCoverage };
}

function cpuMsSoFar({ entry }: LoadedProbe, careful: boolean): number {
  if ('run' in entry) return careful ? othersCpuMs() : 0;
  const { user, system } = cpuUsage();
  return (user + system) / 1000;
}

function finish(
  { watchers }: LoadedProbe,
  { value, threw, died, detail }: CallEnding,
  cpuMs: number,
): CallAnswer {
  const effects = watchers.after();
  const answer: CallAnswer = {
    threw,
    died,
    detail,
    effects,
    cpuMs: cpuMs < 1 ? undefined : Math.round(cpuMs),
  };
  try {
    answer.result = plain(value);
  } catch (error) {
    [answer.died, answer.detail] = ['limit', describeError(error)];
  }
  return answer;
}

async function serve(probe: LoadedProbe, request: Request): Promise<void> {
  const { call, reset, watchers, tracer, takeCoverage } = probe;
  const { inputs, careful, timeoutMs, withinMs, cover, keepsState } = request;
  const start = performance.now();
  let [answers, flushed]: [CallAnswer[], number] = [[], start];
  if (cover) takeCoverage();
  for (let index = 0; index < inputs.length; index++) {
    const now = performance.now();
    if (answers.length > 0 && (careful || now - flushed > FLUSH_EVERY_MS)) {
      send({ answers });
      [answers, flushed] = [[], now];
    }
    if (now - start > withinMs) break;
    if (reset && !keepsState) {
      const { status } = runCommand('sh', ['-c', reset], { stdio: 'inherit' });
      if (status !== 0) fail(`could not be reset: \`reset\` exited with status ${status}`);
    }

    watchers.before(inputs[index] as Json);
    const cpuMsBefore = cpuMsSoFar(probe, careful);
    const attempted = attempt(call, inputs[index] as Json, careful ? timeoutMs : undefined);
    let ending = attempted instanceof Promise ? await attempted : attempted;
    const answer = finish(probe, ending, cpuMsSoFar(probe, careful) - cpuMsBefore);
    const late = careful && !ending.died ? await aftermath() : undefined;
    if (late?.died) ending = late;
    if (tracer) answer.trace = tracer.traceOf(ending, careful);
    answers.push(ending.died ? { ...answer, died: ending.died, detail: ending.detail } : answer);
    // Code that was stopped halfway may have left anything behind. The verifier starts a new worker.
    if (ending.died === 'hang') break;
  }
  await aftermath();
  send({ answers, done: true, covered: cover ? takeCoverage() : undefined });
}

async function main(): Promise<never> {
  // Or the require of every module would name this file as the program.
  process.mainModule = undefined;
  const neverLoads = (): never => fail('did not load: it waits for something that cannot come');
  process.once('beforeExit', neverLoads);
  const probe = await loadProbe(receive<Briefing>() ?? leave(1));
  process.off('beforeExit', neverLoads);
  send({ ready: true });
  for (let request = receive<Request>(); request; request = receive<Request>()) await serve(probe, request);
  return leave(0);
}

void main();
