import type { Check, Probe } from '../../case/case.ts';
import type { Pin } from '../../evidence/gate.ts';
import type { Json, LoneRequest } from '../../languages/common/worker/protocol.ts';

/** One test of a probe's finding. */
export interface ProbeTest {
  title: string;
  request: Omit<LoneRequest, 'input'>;
  judge?: string;
  input: Json;
  pin: Pin;
}

/** One test of a check's finding. */
export interface CommandTest {
  title: string;
  run: string;
  safeExits: number[];
  reached?: string;
  forbidden?: string;
}

/** A test file, before it has a language. */
export interface TestPlan {
  /** Lines for its opening comment. */
  notes: string[];
  tests: (ProbeTest | CommandTest)[];
  /** Written to a temporary folder, which is then `$CASE_DIR`. */
  files: Map<string, Buffer>;
  env: Record<string, string>;
  timeoutMs: number;
}

export function probeTest(
  title: string,
  { call, run, reset, judge, detector, options }: Probe,
  input: Json,
  pin: Pin,
): ProbeTest {
  const watcher = pin.kind === 'lacks' ? pin.watcher : undefined;
  const settings = watcher === detector ? { ...(options as Record<string, Json>), isOwn: true } : {};
  return {
    title,
    request: { call, run, reset, watch: watcher ? { [watcher]: settings } : undefined },
    judge: pin.kind === 'satisfies-judge' ? judge : undefined,
    input,
    pin,
  };
}

export function commandTest(title: string, check: Check): CommandTest {
  const { run, reached, safeExits } = check;
  const shows = 'shows' in check ? check.shows : undefined;
  const sanitizerMark = shows?.kind === 'sanitizer' ? 'Sanitizer' : undefined;
  return {
    title,
    run,
    reached,
    safeExits: safeExits.filter((status) => shows?.kind !== 'exit' || status !== shows.status),
    forbidden: shows?.kind === 'output' ? shows.text : sanitizerMark,
  };
}
