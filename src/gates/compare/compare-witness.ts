import { changes } from '../../probes/behavior/differences.ts';
import { type Bytes, showBytes } from '../../probes/bytes/bytes.ts';
import type { InputRun } from '../batch/batch.ts';
import { crashesApart } from '../batch/crashes-apart.ts';
import type { Witness } from '../witness.ts';
import { observed, type Subject } from './subject.ts';

const INPUT_MS = 20;

/** Files that have run on the patched tree, as a witness. */
export function filesWitnesses(
  subject: Subject,
  files: Bytes[],
  onPatch: InputRun[],
  isValidUse: boolean,
): Witness[] {
  const inputs = files.slice(0, onPatch.length);
  const differences: Witness['differences'] = async (tree) => {
    const runs = await subject.run(tree, inputs, { unnamed: true });
    const changed = inputs
      .slice(0, runs.length)
      .flatMap((input, index) =>
        changes(observed(input, onPatch[index]), observed(input, runs[index]), []).map(
          (place) => `file ${index + 1}, ${showBytes(input)}, differs at ${place}`,
        ),
      );
    return [...crashesApart(inputs, onPatch, runs), ...changed];
  };
  const check = { name: subject.name, kind: 'compare', hidden: false } as const;
  return inputs.length > 0 ? [{ check, isValidUse, costMs: inputs.length * INPUT_MS, differences }] : [];
}
