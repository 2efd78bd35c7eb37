import { relative } from 'node:path';
import { BaseSequencer, type TestSpecification } from 'vitest/node';
import { LONG_FILES } from './tiers.ts';

/** By the start of their paths. All else takes a few seconds. */
const SLOWEST_FIRST = [
  ...LONG_FILES,
  ...['gates', 'repository', 'probes', 'strength', 'authoring', 'cli', 'bench', 'sandbox'].map(
    (folder) => `test/${folder}/`,
  ),
];

/** A long file that starts last leaves a core idle. On a first run, vitest knows files only by their size. */
export class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => {
      const path = relative(this.ctx.config.root, moduleId);
      const index = SLOWEST_FIRST.findIndex((start) => path.startsWith(start));
      return index < 0 ? SLOWEST_FIRST.length : index;
    };
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}
