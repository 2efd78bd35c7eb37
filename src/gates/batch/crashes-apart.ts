import { type Bytes, showBytes } from '../../probes/bytes/bytes.ts';
import { apart } from '../witness.ts';
import type { InputRun } from './batch.ts';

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
