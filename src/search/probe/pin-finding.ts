import type { Tree } from '../../evidence/gate.ts';
import type { Pin } from '../../languages/common/regression.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import type { Observation } from '../../search/worker/worker.ts';
import type { FindingKind } from '../../verdict/verdict.ts';
import { sidesOf } from '../behavior/benign.ts';
import { confirmChanges } from '../behavior/confirm.ts';
import { JUDGE } from '../drivers/json-driver.ts';
import { runFresh, type Trial } from './baseline.ts';
import { tellingPattern } from './telling-pattern.ts';

/** Whether a result would be the same on another day and another machine. */
function isPortable([first, second]: Observation[]): boolean {
  const text = JSON.stringify(first?.result ?? null);
  return text === JSON.stringify(second?.result ?? null) && !text.includes(INSIDE.tree);
}

async function pinBehavior(trial: Trial, patched: Tree, input: Json): Promise<Pin | undefined> {
  const [change] = await confirmChanges([input], sidesOf(trial, patched));
  if (!change || change.varying.length > 0 || !isPortable([change.before, change.before])) return undefined;
  const { threw, result = null } = change.before;
  return threw === undefined ? { kind: 'returns', result } : { kind: 'throws' };
}

/** Turns what an input does on the patched tree into something that a right fix would not do. */
export async function pinFinding(
  trial: Trial,
  patched: Tree,
  kind: FindingKind,
  input: Json,
): Promise<Pin | undefined> {
  if (kind === 'behavior-change') return pinBehavior(trial, patched, input);
  const seen = await runFresh(trial, patched, [input]);
  const sighting = (await trial.detect(seen))[0]?.find(
    ({ detector }) => trial.own.includes(detector) === (kind === 'open-path'),
  );
  const [first] = seen;
  if (!sighting || !first) return undefined;
  const { detector, proof } = sighting;
  if (detector === JUDGE) return { kind: 'satisfies-judge' };
  if (detector === 'slow-input') return { kind: 'is-quick', cpuMs: trial.slowMs };
  if (first.died === 'crash') return { kind: 'survives' };

  seen.push(...(await runFresh(trial, patched, [input])));
  const lacking = (part: 'result' | 'effects' | 'threw', watcher?: string): Pin | undefined => {
    const read = (each: Observation): Json | undefined => (watcher ? each.effects?.[watcher] : each[part]);
    const pattern = tellingPattern(seen.map(read), trial.benignOnBase.map(read), proof);
    return pattern ? { kind: 'lacks', part, pattern, watcher } : undefined;
  };
  if (detector === 'crash') return lacking('threw');
  if (first.effects?.[detector] !== undefined) return lacking('effects', detector);
  return isPortable(seen) ? { kind: 'does-not-return', result: first.result ?? null } : lacking('result');
}
