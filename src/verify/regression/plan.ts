import type { Check, Probe } from '../../case/case.ts';
import type { CommandTest, Pin, ProbeTest } from '../../languages/common/regression.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';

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
