import { setTimeout as sleep } from 'node:timers/promises';
import type { Ending, Limit, SandboxRequest } from './sandbox.ts';

const START_TIMEOUT_MS = 60_000;
// A disk fills more slowly than memory, and costs more to look at.
const PAUSES_MS = { memory: 50, disk: 250 };

/** One run on its way from the launcher's first word to its end, held to its limits. */
export interface RunMonitor {
  /** Takes a line that the launcher wrote. */
  onLine(line: string): void;
  hasStarted(): boolean;
  /** Whether the run should no longer go on, for whatever reason. */
  isOver(): boolean;
  /** The ending that a limit or a service forced on it. */
  forced(): Ending | undefined;
  stopAt(limit: Limit): void;
  /** Polls, and stops the run once `isPassed`. */
  watch(limit: keyof typeof PAUSES_MS, isPassed: () => Promise<boolean>, pauseMs?: number): void;
  finish(): void;
}

export function monitorRun(request: SandboxRequest, backEnd: string, kill: () => void): RunMonitor {
  const finished = new AbortController();
  let hasStarted = false;
  let forced: Ending | undefined;
  let timer: NodeJS.Timeout | undefined;

  const stop = (ending: Ending): void => {
    forced ??= ending;
    if (!finished.signal.aborted) kill();
  };
  const stopAt = (limit: Limit): void => stop({ kind: 'stopped', limit });
  const allow = (ms: number, ending: Ending): void => {
    clearTimeout(timer);
    if (!finished.signal.aborted) timer = setTimeout(() => stop(ending), ms);
  };

  allow(START_TIMEOUT_MS, { kind: 'sandbox-failed', reason: `${backEnd} did not start` });
  // Not the `signal` option, by which Node 20 may never remove one of several listeners.
  request.signal?.addEventListener('abort', kill);
  if (request.signal?.aborted) kill();
  const expire = (): void => stopAt('time');
  request.deadline?.addEventListener('abort', expire);
  if (request.deadline?.aborted) expire();

  return {
    onLine(line) {
      if (hasStarted) return;
      const [word, index] = line.split(' ');
      const service = request.services?.[Number(index)];
      if (word === 'started') {
        hasStarted = true;
        allow(request.limits.timeoutMs, { kind: 'stopped', limit: 'time' });
      } else if (service) {
        const failure: Ending = { kind: 'service-failed', service: service.name };
        if (word === 'died') stop(failure);
        else allow(service.timeoutMs, failure);
      }
    },
    hasStarted: () => hasStarted,
    isOver: () => forced !== undefined || request.signal?.aborted === true || finished.signal.aborted,
    forced: () => forced,
    stopAt,
    watch: (limit, isPassed, pauseMs = PAUSES_MS[limit]) =>
      void watch(isPassed, pauseMs, finished.signal).then((was) => was && stopAt(limit)),
    finish() {
      finished.abort();
      request.signal?.removeEventListener('abort', kill);
      request.deadline?.removeEventListener('abort', expire);
      clearTimeout(timer);
    },
  };
}

/** Polls until the limit is passed (true) or the signal aborts (false), using a tenth of a core at most. */
export async function watch(
  isOver: () => Promise<boolean>,
  shortestPauseMs: number,
  signal: AbortSignal,
): Promise<boolean> {
  let pause = shortestPauseMs;
  while (await sleep(pause, true, { signal }).catch(() => false)) {
    const start = performance.now();
    // A look that fails, as when the machine is out of processes, is made again.
    if (await isOver().catch(() => false)) return true;
    pause = Math.max(shortestPauseMs, (performance.now() - start) * 9);
  }
  return false;
}
