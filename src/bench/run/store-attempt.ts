import { join } from 'node:path';
import { testName } from '../../agents/actions.ts';
import type { Made } from '../../agents/attempt.ts';
import { redact } from '../../agents/keys.ts';
import { CapReached } from '../../agents/meter.ts';
import { openTrace, type Trace } from '../../agents/trace.ts';
import type { Attempt } from '../../store/bench/attempt.ts';
import { attemptFolder, keepAttempt } from '../../store/bench/attempt-folder.ts';
import { newRunId } from '../../store/runs.ts';
import { writeWhole } from '../../store/write-whole.ts';
import { sha256 } from '../../workspace/cache.ts';
import { Unavailable } from '../../workspace/unavailable.ts';
import { asExclusion, type Exclusion, withResult } from '../account.ts';
import type { SharedByAttempts } from './prepare-case.ts';

export interface Attempted {
  row: Attempt;
  patch?: Uint8Array;
  /** An edit that was never handed in, as when the agent was stopped after it. */
  unfinished?: Uint8Array;
  /** False where the disk did not take all of its folder. */
  isStored?: boolean;
}

/** As `asExclusion`, with no key in the reason. Missing evidence says itself who is to blame. */
export function exclusionBy(error: unknown, context: SharedByAttempts): Exclusion {
  const exclusion = asExclusion(error, context);
  if (!(error instanceof Unavailable))
    return { ...exclusion, reason: redact(exclusion.reason, context.secrets) };
  const status = error.blame === 'infrastructure' ? 'infrastructure' : 'broken-case';
  return { status, reason: redact(error.message, context.secrets) };
}

const stoppedBy = ({ reason }: AbortSignal): Exclusion => ({
  status: 'infrastructure',
  reason: reason instanceof CapReached ? reason.message : 'It was interrupted.',
});

function asRow(
  blank: Attempt,
  { patch, failure, leak, likeness, discovered, leads, usage }: Made,
  secrets: string[],
): Attempt {
  const row = {
    ...blank,
    usage,
    likeness,
    discovered,
    patchSha256: patch && sha256(patch),
    ...(leads.length > 0 && { leads }),
  };
  if (leak) return withResult(row, { status: 'leaked', reason: redact(leak, secrets) });
  if (!failure) return row;
  const { status } = failure;
  const reason = redact(failure.reason, secrets);
  const failed = withResult(row, { status, reason });
  return status === 'infrastructure' ? failed : { ...failed, ownStatus: status, ownReason: reason };
}

/** Runs one attempt, and stores its prompt, its trace, its tests and its patch in one folder, even if it is stopped. */
export async function storeAttempt(
  context: SharedByAttempts,
  blank: Attempt,
  runAgent: (trace: Trace) => Promise<Made>,
): Promise<Attempted> {
  const start = { ...blank, trace: newRunId() };
  const folder = attemptFolder(context.store, start.trace);
  const trace = openTrace(join(folder, 'trace.jsonl'), context.secrets);
  const made = await runAgent(trace).catch((error: unknown) =>
    context.signal.aborted ? stoppedBy(context.signal) : exclusionBy(error, context),
  );

  const row = 'status' in made ? withResult(start, made) : asRow(start, made, context.secrets);
  const { patch, tests } = 'status' in made ? { patch: undefined, tests: [] } : made;
  const { lastEdit } = trace;
  const unfinished = patch && lastEdit && sha256(patch) === sha256(lastEdit) ? undefined : lastEdit;
  const files = {
    'patch.diff': patch,
    'unfinished.diff': unfinished,
    'prompt.md': trace.events.find((event) => event.type === 'prompt')?.text,
    ...Object.fromEntries(tests.map((test, index) => [testName(test, index), test.text])),
  };
  try {
    for (const [name, content] of Object.entries(files))
      if (content !== undefined) await writeWhole(join(folder, name), content);
    await keepAttempt(context.store, row);
    return { row, patch, unfinished, isStored: !trace.isCut };
  } catch {
    return { row, patch, unfinished, isStored: false };
  }
}
