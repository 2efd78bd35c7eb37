import type { Stretch } from '../../ecosystems/coverage/meter.ts';
import { hunksBetween } from '../../patch/hunks.ts';
import type { Source } from '../../syntax/mutants/source.ts';
import type { Statement } from '../../syntax/mutants/statements.ts';
import { withTraps } from '../../syntax/mutants/traps.ts';
import type { PatchedTree } from '../lab.ts';
import type { Witness } from '../witness.ts';
import { hear } from './hearing.ts';
import { instrument } from './instrument.ts';
import type { Panel } from './panel.ts';
import { linesOfText, type PatchCode } from './patch-code.ts';
import type { Tool } from './tools.ts';
import { buildVariant, textFor } from './variants.ts';

/** Each costs a build, and a run of the checks. */
const MOST_TRAPPED_TREES = 12;

/** A statement of the patch, and who runs it. Undefined is not known. */
export interface Reach extends Statement {
  source: Source;
  byValidUse?: boolean;
  byAnyCheck?: boolean;
}

/** Where a line of the patched file is, in a witness's own copy of that file. */
function lineMap({ path, text }: Source, witness: Witness): (line: number) => number {
  const copy = textFor(witness, path);
  const hunks = copy === undefined ? [] : hunksBetween(linesOfText(text), linesOfText(copy));
  return (line) =>
    hunks
      .filter((hunk) => hunk.line + hunk.removed.length <= line)
      .reduce((moved, { added, removed }) => moved + added.length - removed.length, line);
}

function credit(reaches: Reach[], witness: Witness, ran: Stretch[]): void {
  for (const source of new Set(reaches.map((reach) => reach.source))) {
    const [inCopy, own] = [lineMap(source, witness), ran.filter(({ file }) => file === source.path)];
    const hasRun = (line: number): boolean => own.some(({ first, last }) => line >= first && line <= last);
    for (const reach of reaches.filter(
      (each) => each.source === source && each.lines.map(inCopy).some(hasRun),
    )) {
      reach.byAnyCheck = true;
      if (witness.isValidUse) reach.byValidUse = true;
    }
  }
}

/** Runs the witnesses under the coverage tools, and marks the statements that were seen to run. */
export async function watchReach(
  patched: PatchedTree,
  code: PatchCode,
  panel: Panel,
  tools: Map<Tool, string[]>,
  reaches: Reach[],
): Promise<void> {
  const { workspace, take } = await instrument(patched, tools);
  const mustBuild = [...tools.keys()].some(({ meter }) => meter.isCompiledIn);
  const trees = mustBuild ? buildVariant(patched, code, new Map(), workspace) : panel.control;
  for (const witness of panel.witnesses.toSorted((a, b) => Number(b.isValidUse) - Number(a.isValidUse))) {
    if (reaches.every((reach) => (witness.isValidUse ? reach.byValidUse : reach.byAnyCheck))) continue;
    const tree = await trees(witness);
    // What the build ran is no check's doing.
    take();
    if (tree) await hear(witness, { ...tree, workspace });
    credit(reaches, witness, take());
  }
}

/**
 * A tool loses counts: of a process that is killed, or of code that is bundled with no source map. So a statement is
 * unreached only if no check notices a trap there. Where one does notice, halving finds which statement it was.
 */
export async function confirmReach(panel: Panel, reaches: Reach[]): Promise<void> {
  let treesLeft = MOST_TRAPPED_TREES;
  const settle = async (
    suspects: Reach[],
    among: Witness[],
    mark: (reach: Reach, by?: Witness) => void,
  ): Promise<void> => {
    if (suspects.length === 0 || treesLeft-- <= 0) return;
    const trapped = (source: Source): [string, string] => [
      source.path,
      withTraps(
        source,
        suspects.filter((each) => each.source === source).map(({ node }) => node),
      ),
    ];
    const ruling = await panel.judge(
      new Map([...new Set(suspects.map(({ source }) => source))].map(trapped)),
      among,
    );
    if (ruling.kind === 'unnoticed') {
      for (const reach of suspects) mark(reach);
    } else if (suspects.length > 1) {
      const half = Math.ceil(suspects.length / 2);
      await settle(suspects.slice(0, half), among, mark);
      await settle(suspects.slice(half), among, mark);
    } else if (ruling.kind === 'noticed') mark(suspects[0] as Reach, ruling.witness);
  };

  const ofKind = (isValidUse: boolean): Witness[] =>
    panel.witnesses.filter((witness) => witness.isValidUse === isValidUse);
  const unseen = reaches.filter(
    ({ byValidUse, byAnyCheck, refuses }) => !byValidUse && !(refuses && byAnyCheck),
  );
  await settle(unseen, ofKind(true), (reach, by) => {
    reach.byValidUse = by !== undefined;
    if (by) reach.byAnyCheck = true;
  });
  await settle(
    unseen.filter(({ byValidUse, byAnyCheck }) => byValidUse === false && !byAnyCheck),
    ofKind(false),
    (reach, by) => {
      reach.byAnyCheck = by !== undefined;
    },
  );
}
