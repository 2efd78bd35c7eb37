import { apart } from '../../evidence/recheck.ts';
import type { InputRun } from '../drivers/batch.ts';
import { type Bytes, showBytes } from '../inputs/bytes/bytes.ts';

/** The crashes that only one of two trees gives, over the same inputs. */
export function crashesApart(inputs: Bytes[], onPatch: InputRun[], runs: InputRun[]): string[] {
  // A batch may be cut short, on either tree.
  const crashes = (all: InputRun[]): string[] =>
    all
      .slice(0, Math.min(onPatch.length, runs.length))
      .flatMap((run, index) =>
        run.crashes.map(({ type }) => `input ${index + 1}, ${showBytes(inputs[index] ?? '')}, gives ${type}`),
      );
  return apart(crashes(onPatch), crashes(runs));
}
