import type { Recheck } from '../../evidence/recheck.ts';
import { type PatchCode, textWith } from './patch-code.ts';
import type { Reach } from './reach.ts';
import type { VariantJudge } from './variant-judge.ts';
import type { PatchVariant } from './variants.ts';

/** Each costs a build, and a run of the checks. */
const MOST_TRAPPED_TREES = 16;

function withTraps(code: PatchCode, suspects: Reach[]): PatchVariant {
  const trapsIn = (path: string) =>
    suspects.flatMap((suspect) => (suspect.path === path ? suspect.trap : []));
  const paths = [...new Set(suspects.map(({ path }) => path))];
  return new Map(paths.map((path) => [path, textWith(code, path, trapsIn(path))]));
}

/**
 * A tool loses counts: of a process that is killed, or of code that is bundled with no source map. So a statement is
 * unreached only if no check notices a trap there. Where one does notice, halving finds which statement it was.
 */
export async function confirmReach(code: PatchCode, judge: VariantJudge, reaches: Reach[]): Promise<void> {
  let treesLeft = MOST_TRAPPED_TREES;
  const settle = async (
    suspects: Reach[],
    among: Recheck[],
    mark: (reach: Reach, isRun: boolean) => void,
  ): Promise<void> => {
    if (suspects.length === 0 || (among.length > 0 && treesLeft-- <= 0)) return;
    const { kind } =
      among.length > 0 ? await judge.ruleOn(withTraps(code, suspects), among) : { kind: 'unnoticed' };
    if (kind === 'unnoticed' || (kind === 'noticed' && suspects.length === 1)) {
      for (const reach of suspects) {
        mark(reach, kind === 'noticed');
        reach.isTrapped ||= kind === 'noticed';
      }
    } else if (suspects.length > 1) {
      const half = Math.ceil(suspects.length / 2);
      await settle(suspects.slice(0, half), among, mark);
      await settle(suspects.slice(half), among, mark);
    }
  };

  const ofKind = (isValidUse: boolean): Recheck[] =>
    judge.rechecks.filter((recheck) => recheck.isValidUse === isValidUse);
  const unseen = reaches.filter(
    ({ byValidUse, byAnyCheck, refuses }) => !byValidUse && !(refuses && byAnyCheck),
  );
  await settle(unseen, ofKind(true), (reach, isRun) => {
    reach.byValidUse = isRun;
    if (isRun) reach.byAnyCheck = true;
  });
  const unseenByAll = unseen.filter(({ byValidUse, byAnyCheck }) => byValidUse === false && !byAnyCheck);
  await settle(unseenByAll, ofKind(false), (reach, isRun) => {
    reach.byAnyCheck = isRun;
  });
}
