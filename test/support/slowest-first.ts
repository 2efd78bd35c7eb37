import { relative } from 'node:path';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** By the start of their paths under `test/`. All else takes a few seconds. */
const SLOWEST_FIRST = [
  'gates/traps',
  'probes/detectors/search',
  'suite/',
  'cli/validate',
  'cli/install',
  'gates/old-bugs',
  'probes/gate',
  'repository/',
  'strength/',
  'authoring/',
  'gates/',
  'cli/',
  'bench/run',
  'queue/',
  'review/',
  'sandbox/',
  'workspace/',
  'probes/',
];

/** A long file that starts last leaves a core idle. On a first run, vitest knows files only by their size. */
export class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => {
      const path = relative(this.ctx.config.root, moduleId);
      const index = SLOWEST_FIRST.findIndex((start) => path.startsWith(`test/${start}`));
      return index < 0 ? SLOWEST_FIRST.length : index;
    };
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}
