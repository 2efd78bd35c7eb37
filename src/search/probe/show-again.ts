import { combine, type Evidence } from '../../evidence/evidence.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { FindingKind } from '../../verdict/verdict.ts';
import { changeFinding, sidesOf } from '../behavior/benign.ts';
import { confirmChanges } from '../behavior/confirm.ts';
import { GROWN_TIMEOUT_MS } from '../explore/grown.ts';
import { prove } from '../flaws/prove.ts';
import { isTimed, runFresh, type Trial, workerOn } from './baseline.ts';

// Machines differ in speed, and so does one machine under load. The growth must still show.
const SHARE_OF_SLOW = 0.5;
const TRIES = 3;

async function changeAgain(trial: Trial, patched: PatchedTree, input: Json): Promise<Evidence> {
  const { benign } = trial.given;
  // A benign input may build on those before it.
  const index = benign.findIndex((each) => JSON.stringify(each) === JSON.stringify(input));
  const changes = await confirmChanges(index < 0 ? [input] : benign, sidesOf(trial, patched));
  const change = changes[Math.max(index, 0)];
  return combine(change ? { findings: [changeFinding(change, '')] } : {});
}

async function flawAgain(trial: Trial, patched: PatchedTree, input: Json): Promise<Evidence> {
  const slowMs = trial.slowMs * SHARE_OF_SLOW;
  // The input may be a grown one.
  const patientMs = Math.max(trial.timeoutMs, GROWN_TIMEOUT_MS);
  for (let tries = 0; tries < TRIES; tries++) {
    const timeoutMs = isTimed(trial) ? trial.searchTimeoutMs : patientMs;
    const seen = await runFresh({ ...trial, timeoutMs }, patched, [input]);
    const [sightings = []] = await trial.detect(seen);
    if (sightings.length === 0 && (seen[0]?.cpuMs ?? 0) >= slowMs)
      sightings.push({ detector: 'slow-input', proof: 'it was slow' });
    const suspects = sightings.map((sighting) => ({ input, origin: input, steps: [], sighting }));
    const evidence = await prove(
      { ...trial, slowMs, timeoutMs: patientMs },
      patched,
      workerOn(trial, patched),
      suspects,
    );
    if (evidence.findings.length > 0) return evidence;
  }
  return combine();
}

/** One stored finding, from its input alone. */
export async function showAgain(
  trial: Trial,
  patched: PatchedTree,
  kind: FindingKind,
  input: Json,
): Promise<Evidence> {
  const evidence = await (kind === 'behavior-change' ? changeAgain : flawAgain)(trial, patched, input);
  return { ...evidence, log: evidence.findings.map(({ proof }) => `${proof}\n`) };
}
