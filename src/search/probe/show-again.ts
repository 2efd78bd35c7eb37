// Machines differ in speed, and so does one machine under load. The growth must still show.
import type { Evidence } from '../../evidence/evidence.ts';
import { combine } from '../../evidence/evidence.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { FindingKind } from '../../verdict/verdict.ts';
import { changeAgain } from '../behavior/confirm.ts';
import { runFresh } from '../drivers/driver.ts';
import { prove } from '../flaws/prove.ts';
import { GROWN_TIMEOUT_MS } from '../inputs/json/grow.ts';
import { sidesOf } from './behavior.ts';
import type { ObservedProbe } from './observed-probe.ts';
import { isTimed } from './observed-probe.ts';

const SHARE_OF_SLOW = 0.5;
const TRIES = 3;

async function flawAgain(probe: ObservedProbe, patched: PatchedTree, input: Json): Promise<Evidence> {
  const { driver } = probe;
  const slowMs = probe.slowMs * SHARE_OF_SLOW;
  const ofTime = probe.detectors.find((detector) => detector.slowMs);
  // The input may be a grown one.
  const patientMs = Math.max(probe.timeoutMs, GROWN_TIMEOUT_MS);
  const timeoutMs = isTimed(probe) ? probe.searchTimeoutMs : patientMs;
  for (let tries = 0; tries < TRIES; tries++) {
    const seen = await runFresh({ driver, timeoutMs }, patched, [input]);
    const [hits = []] = await probe.detect(seen);
    if (ofTime && hits.length === 0 && (seen[0]?.cpuMs ?? 0) >= slowMs)
      hits.push({ detector: ofTime, proof: 'it was slow' });
    const suspects = hits.map((hit) => ({ input, origin: input, steps: [], hit }));
    const evidence = await prove(
      { ...probe, slowMs, timeoutMs: patientMs },
      patched,
      driver.open(patched),
      suspects,
    );
    if (evidence.findings.length > 0) return evidence;
  }
  return combine();
}

/** One stored finding, from its input alone. */
export async function showAgain(
  probe: ObservedProbe,
  patched: PatchedTree,
  kind: FindingKind,
  input: Json,
): Promise<Evidence> {
  const evidence = await (kind === 'behavior-change'
    ? changeAgain(sidesOf(probe, patched), input, probe.spec.benign)
    : flawAgain(probe, patched, input));
  return { ...evidence, log: evidence.findings.map(({ proof }) => `${proof}\n`) };
}
