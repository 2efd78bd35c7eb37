import { linesOfText } from '../../evidence/changed-files.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import type { Recheck } from '../../evidence/recheck.ts';
import type { Stretch } from '../../languages/common/meter.ts';
import { type Hunk, hunksBetween } from '../../patch/hunks.ts';
import type { Statement } from '../../syntax/mutants/statements.ts';
import { instrument } from './instrument.ts';
import type { PatchCode } from './patch-code.ts';
import { runRecheck } from './run-recheck.ts';
import type { MeterTool } from './tools.ts';
import type { VariantJudge } from './variant-judge.ts';
import { buildVariant, textFor } from './variants.ts';

/** A statement of the patch, and who runs it. Undefined is not known. */
export interface Reach extends Statement {
  byValidUse?: boolean;
  byAnyCheck?: boolean;
  /** True where a trap showed that it runs, and the coverage tool did not. */
  isTrapped?: boolean;
}

const lineInCopy = (hunks: Hunk[], line: number): number =>
  hunks
    .filter((hunk) => hunk.line + hunk.removed.length <= line)
    .reduce((moved, { added, removed }) => moved + added.length - removed.length, line);

function credit(code: PatchCode, reaches: Reach[], recheck: Recheck, ran: Stretch[]): void {
  for (const { path, text } of code.values()) {
    // Lines may have moved in the recheck's own copy of the file.
    const hunks = hunksBetween(linesOfText(text), linesOfText(textFor(recheck, path) ?? text));
    const own = ran.filter(({ file }) => file === path);
    const hasRun = (line: number): boolean => own.some(({ first, last }) => line >= first && line <= last);
    for (const reach of reaches) {
      if (reach.path !== path || !reach.lines.some((line) => hasRun(lineInCopy(hunks, line)))) continue;
      reach.byAnyCheck = true;
      if (recheck.isValidUse) reach.byValidUse = true;
    }
  }
}

/** Runs the rechecks under the coverage tools, and marks the statements that were seen to run. */
export async function watchReach(
  patched: PatchedTree,
  code: PatchCode,
  judge: VariantJudge,
  tools: Map<MeterTool, string[]>,
  reaches: Reach[],
): Promise<void> {
  const { workspace, take } = await instrument(patched, tools);
  const mustBuild = [...tools.keys()].some(({ meter }) => meter.isCompiledIn);
  const trees = mustBuild ? buildVariant(patched, code, new Map(), workspace) : judge.control;
  for (const recheck of judge.rechecks.toSorted((a, b) => Number(b.isValidUse) - Number(a.isValidUse))) {
    if (
      recheck.runsBaseToo ||
      reaches.every((reach) => (recheck.isValidUse ? reach.byValidUse : reach.byAnyCheck))
    )
      continue;
    const tree = await trees(recheck);
    // What the build ran is no check's doing.
    take();
    if (tree) await runRecheck(recheck, { ...tree, workspace });
    credit(code, reaches, recheck, take());
  }
}
