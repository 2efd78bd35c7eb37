import { sumBy } from 'es-toolkit/math';
import type { CallAnswer, Json } from '../../languages/common/worker/protocol.ts';
import { describeEnding } from '../../workspace/endings.ts';
import { type Remains, startProcess, type WorkerPlan, type WorkerProcess } from './process.ts';
import { prepareLaunch } from './worker-files.ts';

/** One input, and what it did. */
export interface Observation extends CallAnswer {
  input: Json;
}

/** The probe or the judge cannot be called at all. The message is the rest of a sentence about it. */
export class WorkerFailure extends Error {
  readonly remains: Remains;

  constructor(why: string, remains: Remains) {
    super(why);
    this.remains = remains;
  }
}

/** What inputs that hung or ended the process have cost. */
export interface Losses {
  ms: number;
  /** Processes that had to be replaced. */
  processes: number;
  hasHung: boolean;
}

export const noLosses = (): Losses => ({ ms: 0, processes: 0, hasHung: false });

export interface CallOptions {
  /** For each input. */
  timeoutMs: number;
  careful?: boolean;
  /** By `performance.now()`. Inputs that have not started by then get no observation. */
  until?: number;
  /** Collects the places that the inputs run. */
  covered?: Set<string>;
  /** Adds up the deaths. Once they have cost `mostLost` processes, no further input is started. */
  losses?: Losses;
  mostLost?: number;
  /** Leaves out the probe's `reset`. */
  keepsState?: boolean;
}

/** A worker that outlives its processes: a hang or a crash costs the input that caused it. */
export interface Worker {
  call(inputs: Json[], options: CallOptions): Promise<Observation[]>;
  /** Ends the process, and returns what it printed. The next call starts a fresh one. */
  stop(): Promise<string>;
}

// A careful worker stops an input itself. This is how much longer we wait before we do.
const GRACE_MS = 1000;
const COMMON_DEATHS = 3;
const LONGEST_TRACE = 2 ** 16;

async function start(plan: WorkerPlan): Promise<WorkerProcess> {
  const { limits, services } = plan.workspace.case;
  const process = startProcess(plan, await prepareLaunch(plan.workspace, plan.briefing));
  const reply = await process.next(limits.timeoutMs + sumBy(services, ({ timeoutMs }) => timeoutMs));
  if (typeof reply === 'object' && reply.ready) return process;
  const remains = await process.stop();
  if (reply === 'silent') remains.ending = { kind: 'stopped', limit: 'time' };
  const why =
    typeof reply === 'object' ? String(reply.failed) : `did not load: it ${describeEnding(remains.ending)}`;
  throw new WorkerFailure(why, remains);
}

function causeOfDeath(silence: 'ended' | 'silent', remains: Remains, { briefing }: WorkerPlan): CallAnswer {
  const isTraced = (briefing.watch.crash as { isOwn?: boolean } | undefined)?.isOwn;
  const { ending } = remains;
  if (silence === 'silent') return { died: 'hang' };
  if (ending.kind === 'sandbox-failed') throw new WorkerFailure(describeEnding(ending), remains);
  return {
    died: ending.kind === 'exited' ? 'crash' : 'limit',
    detail: `the process ${describeEnding(ending)}`,
    trace: isTraced ? remains.output.slice(-LONGEST_TRACE) : undefined,
  };
}

export function openWorker(plan: WorkerPlan): Worker {
  let process: WorkerProcess | undefined;
  let output = '';
  // A fast worker holds answers back, so its death does not tell which input killed it. A careful one's does.
  // So it is careful for the rest of a call, and for good once deaths are common.
  let [hasDied, deaths] = [false, 0];
  let [isRecovering, suspectedMs] = [false, 0];

  const stop = async (): Promise<Remains | undefined> => {
    const stopping = process?.stop();
    process = undefined;
    const remains = await stopping;
    output = remains?.output ?? output;
    return remains;
  };

  const ask = async (inputs: Json[], options: CallOptions): Promise<CallAnswer[]> => {
    const { timeoutMs, until = Infinity, covered, losses = noLosses(), keepsState = false } = options;
    const careful = hasDied || (options.careful ?? false);
    let since = performance.now();
    // A death costs the wait for it, and the wait for the first answer after it.
    const charge = (heard: CallAnswer[]): void => {
      const isDeath = heard.some(({ died }) => died);
      if (isDeath || isRecovering) losses.ms += performance.now() - since;
      if (isDeath) [losses.ms, suspectedMs] = [losses.ms + suspectedMs, 0];
      losses.hasHung ||= heard.some(({ died }) => died === 'hang');
      [isRecovering, since] = [isDeath, performance.now()];
    };
    process ??= await start(plan);
    process.send({
      inputs,
      careful,
      timeoutMs,
      // JSON has no infinity.
      withinMs: Math.min(until - performance.now(), Number.MAX_SAFE_INTEGER),
      cover: covered !== undefined,
      keepsState,
    });
    const resetMs = plan.briefing.reset ? plan.workspace.case.limits.timeoutMs : 0;
    const answers: CallAnswer[] = [];
    for (;;) {
      const reply = await process.next(timeoutMs + (careful ? GRACE_MS + resetMs : 0));
      if (typeof reply === 'string') {
        const death = causeOfDeath(reply, (await stop()) as Remains, plan);
        hasDied = true;
        if (!careful) deaths++;
        if (!careful && inputs.length > 1) {
          // It counts once a careful worker dies too, since load alone can silence a fast one.
          suspectedMs += performance.now() - since;
          return answers;
        }
        charge([death]);
        losses.processes++;
        return [...answers, death];
      }
      if (reply.failed) throw new WorkerFailure(String(reply.failed), (await stop()) as Remains);
      charge(reply.answers ?? []);
      for (const answer of reply.answers ?? []) answers.push(answer);
      for (const place of reply.covered ?? []) covered?.add(place);
      if (!reply.done && answers.length <= inputs.length) continue;
      const isShort = answers.length === 0 && performance.now() < until - 1;
      if (isShort || !reply.done || answers.at(-1)?.died === 'hang') {
        await stop();
        losses.processes++;
      }
      return isShort ? [{ died: 'crash', detail: 'the worker gave no answer' }] : answers;
    }
  };

  return {
    async call(inputs, options) {
      const observations: Observation[] = [];
      [hasDied, suspectedMs] = [deaths >= COMMON_DEATHS, 0];
      const { until = Infinity, losses, mostLost = Infinity } = options;
      const mayContinue = (): boolean => performance.now() < until && (losses?.processes ?? 0) < mostLost;
      while (observations.length < inputs.length && mayContinue()) {
        const rest = inputs.slice(observations.length);
        for (const answer of (await ask(rest, options)).slice(0, rest.length)) {
          (answer as Observation).input = inputs[observations.length] as Json;
          observations.push(answer as Observation);
        }
      }
      return observations;
    },
    async stop() {
      await stop();
      return output;
    },
  };
}
