import { join, posix } from 'node:path';
import type { AnalysisCheck } from '../../case/case.ts';
import { changedFiles } from '../../evidence/changed-files.ts';
import { combine, count, logSection, runGap, type Side, TREE_NAMES } from '../../evidence/evidence.ts';
import { type BaseFacts, type Gate, layerFor, type Tree, uselessGate } from '../../evidence/gate.ts';
import { matcher } from '../../languages/files.ts';
import { removeFolder } from '../../sandbox/folders.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import { oneLine } from '../../syntax/tokens.ts';
import type { Gap, Lead } from '../../verdict/verdict.ts';
import { describeEnding } from '../../workspace/endings.ts';
import { runStep, type StepResult } from '../../workspace/workspace.ts';
import { filesFor } from '../case-variant.ts';
import { readWritten } from '../read-written.ts';
import { newWarnings } from './new-warnings.ts';
import { readSarif, type Warning } from './sarif.ts';

const MOST_LEADS = 10;
const MESSAGE_CHARACTERS = 200;
const LEVELS = ['note', 'warning', 'error'];

type Analysis = { log: string[] } & ({ warnings: Warning[] } | { gap: Gap });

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
async function runAnalyzer(tree: Tree, check: AnalysisCheck, side: Side): Promise<Analysis> {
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
    const rooted = (each: Warning): Warning => ({ ...each, file: each.file && fromRoot(tree, each.file) });
    if ('warnings' in read) return { log, warnings: read.warnings.map(rooted) };
    return { log, gap: gap(`${describeEnding(ending)} and gave no SARIF that can be read: ${read.problem}`) };
  } finally {
    await removeFolder(result.folder);
  }
}

function leadFor({ name }: AnalysisCheck, { rule, message, file, line, isSuppressed }: Warning): Lead {
  const place = file ? `${file}${line ? `:${line}` : ''}: ` : '';
  const said = oneLine([rule, message].filter(Boolean).join(': '), MESSAGE_CHARACTERS);
  const summary = `${place}\`${name}\` has a new warning${isSuppressed ? ', which is suppressed' : ''}. ${said}`;
  const isInTree = file !== undefined && !/^(\/|\.\.\/)/.test(file);
  return { kind: 'new-warning', summary, ...(isInTree && { file, line }) };
}

/** Runs a static analyzer on the base. Its gate tells what the analyzer says of a patched tree alone. */
export async function observeAnalysis({ base }: BaseFacts, check: AnalysisCheck): Promise<Gate> {
  const first = await runAnalyzer(base, check, 'base');
  if ('gap' in first) return uselessGate(check, 'gives no report', { gaps: [first.gap], log: first.log });
  return {
    check,
    onBase: count(first.warnings.length, 'warning'),
    async assess(patched) {
      const analysis = await runAnalyzer(patched, check, 'patched');
      const log = [...first.log, ...analysis.log];
      if ('gap' in analysis)
        return { ...combine({ gaps: [analysis.gap], log }), summary: 'gives no report', ran: true };
      const fresh = newWarnings(first.warnings, analysis.warnings, changedFiles(patched));
      const leads = fresh
        .sort((a, b) => LEVELS.indexOf(b.level) - LEVELS.indexOf(a.level))
        .slice(0, MOST_LEADS)
        .map((warning) => leadFor(check, warning));
      const shown = fresh.length > MOST_LEADS ? `, the gravest ${MOST_LEADS} shown` : '';
      return { ...combine({ leads, log }), summary: count(fresh.length, 'new warning') + shown, ran: true };
    },
  };
}
