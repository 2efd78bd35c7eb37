import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { TRACE_FORMAT, type TraceEvent } from '../store/bench/trace.ts';
import { redact } from './keys.ts';

/** All that happened in one attempt. Each event is on disk, with no key in it, before `add` returns. */
export interface Trace {
  events: TraceEvent[];
  add(event: TraceEvent): void;
  /** The agent's latest edit, byte for byte, even from a turn that failed. */
  lastEdit?: Uint8Array;
  /** The disk did not take every event. */
  isCut?: boolean;
}

export function openTrace(file: string, secrets: string[]): Trace {
  const events: TraceEvent[] = [];
  mkdirSync(dirname(file), { recursive: true });
  const clean = (_key: string, value: unknown): unknown =>
    typeof value === 'string' ? redact(value, secrets) : value;
  const trace: Trace = {
    events,
    add(event) {
      const line = JSON.stringify({ version: TRACE_FORMAT, time: new Date().toISOString(), ...event }, clean);
      events.push(JSON.parse(line) as TraceEvent);
      try {
        appendFileSync(file, `${line}\n`);
      } catch {
        // The agent's work is paid for, and can still be printed.
        trace.isCut = true;
      }
    },
  };
  return trace;
}
