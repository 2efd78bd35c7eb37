import type { Witness } from '../../evidence/witness.ts';
import { changes } from '../behavior/differences.ts';
import { crashesApart } from '../crashes/crashes-apart.ts';
import type { InputRun } from '../drivers/batch.ts';
import { observed, type Subject } from '../drivers/file.ts';
import { type Bytes, showBytes } from '../inputs/bytes/bytes.ts';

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
