import { join, posix } from 'node:path';
import type { AnalysisCheck } from '../../case/case.ts';
import { logSection, runGap, type Side, TREE_NAMES } from '../../evidence/evidence.ts';
import { layerFor, type Tree } from '../../evidence/gate.ts';
import { matcher } from '../../languages/files.ts';
import { removeFolder } from '../../sandbox/folders.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import type { Gap } from '../../verdict/verdict.ts';
import { describeEnding } from '../../workspace/endings.ts';
import { runStep, type StepResult } from '../../workspace/workspace.ts';
import { filesFor } from '../case-variant.ts';
import { readWritten } from '../read-written.ts';
import { readSarif, type Warning } from './sarif.ts';

export type Analysis = { log: string[] } & ({ warnings: Warning[] } | { gap: Gap });

async function readReports(
  { workspace }: Tree,
  { report }: AnalysisCheck,
  result: StepResult,
): Promise<ReturnType<typeof readSarif>> {
  if (!report) return readSarif(result.stdout);
  const { workdir, limits } = workspace.case;
  const isReport = matcher([join(workdir, report)]);
  // Only what this very run wrote, so that a report which came with the patch is never read.
  const written = (await result.writes('tree')).filter(({ path, kind }) => kind === 'file' && isReport(path));
  if (written.length === 0) return { problem: `it wrote no file that matches ${report}` };
  const logs = (await readWritten(written, isReport, limits.outputBytes)).map(readSarif);
  if (logs.length < written.length) return { problem: 'its reports are larger than `limits.output`' };
  return (
    logs.find((each) => 'problem' in each) ?? {
      warnings: logs.flatMap((each) => ('warnings' in each ? each.warnings : [])),
    }
  );
}

/** A warning's path from the tree's root. A relative one starts at `workdir`, unless only the root has it. */
function fromRoot({ workspace: { case: theCase, source } }: Tree, file: string): string {
  if (posix.isAbsolute(file))
    return file.startsWith(`${INSIDE.tree}/`) ? posix.relative(INSIDE.tree, file) : file;
  const below = posix.join(theCase.workdir, file);
  return source.files.has(file) && !source.files.has(below) ? file : below;
}

/** Runs an analyzer on a fresh layer. Its exit status says nothing, as most fail when they find something. */
export async function runAnalyzer(tree: Tree, check: AnalysisCheck, side: Side): Promise<Analysis> {
  const { workspace } = tree;
  const result = await runStep(workspace, {
    command: check.run,
    layer: layerFor(tree, check),
    timeoutMs: check.timeoutMs,
    caseFolder: filesFor(workspace, check).folder,
  });
  try {
    const { ending, transcript, stderr, stdout } = result;
    const log = [logSection(`${check.name} on the ${TREE_NAMES[side]}`, check.run, ending, transcript)];
    const gap = (why?: string): Gap => {
      const told = runGap(check, side, { ending, output: stderr || stdout }, [], why);
      return { ...told, detail: told.detail || undefined };
    };
    if (ending.kind !== 'exited') return { log, gap: gap() };
    const read = await readReports(tree, check, result);
    if ('warnings' in read)
      return {
        log,
        warnings: read.warnings.map((each) => ({ ...each, file: each.file && fromRoot(tree, each.file) })),
      };
    return { log, gap: gap(`${describeEnding(ending)} and gave no SARIF that can be read: ${read.problem}`) };
  } finally {
    await removeFolder(result.folder);
  }
}
