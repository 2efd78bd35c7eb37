import { sumBy } from 'es-toolkit/math';
import { combine, type Evidence, listSome } from '../../evidence/evidence.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import type { Meter } from '../../languages/common/meter.ts';
import { meterFor } from '../../languages/files.ts';
import type { Survey } from '../../syntax/mutants/survey.ts';
import type { Gap, Strength } from '../../verdict/verdict.ts';
import { Unavailable } from '../../workspace/unavailable.ts';
import { confirmReach, type Reach, watchReach } from './reach.ts';
import { type FilesByTool, fetchTool } from './tools.ts';
import { isUnknown, isUnreached, placeOf, spansOf, unreachedLead } from './unreached.ts';
import type { VariantJudge } from './variant-judge.ts';

const MOST_LEADS = 10;
const NO_TOOL = 'patchassay has no coverage tool for its language';

export type Coverage = Pick<Strength, 'changedLines' | 'coveredLines'> & { evidence: Evidence };

const unknown = (places: string[], why: string): string =>
  `Coverage of ${listSome(places)} is unknown: ${why.replace(/\.$/, '')}.`;

const linesIn = (reaches: Reach[]): number => sumBy(reaches, ({ written }) => written.length);

function logReach({ path, written, byValidUse, byAnyCheck, refuses, isTrapped }: Reach): string {
  const runner = byValidUse ? 'valid use' : byAnyCheck ? 'an attack or a search' : 'no check';
  const notes = [refuses && 'it only refuses', isTrapped && 'shown by a trap'].filter(Boolean);
  const fate = byAnyCheck === undefined ? 'unknown' : `run by ${runner}`;
  return `${path}:${written.join(',')} ${[fate, ...notes].join('; ')}\n`;
}

/** The files that each tool is to measure, and a sentence on those that none can. */
async function chooseTools(
  { workspace }: PatchedTree,
  paths: string[],
): Promise<{ tools: FilesByTool; lacks: string[] }> {
  const tools: FilesByTool = new Map();
  const lacks: string[] = [];
  for (const meter of new Set<Meter | undefined>(paths.map(meterFor))) {
    const files = paths.filter((path) => meterFor(path) === meter);
    try {
      if (meter) tools.set(await fetchTool(workspace, meter), files);
      else lacks.push(unknown(files, NO_TOOL));
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      lacks.push(unknown(files, error.message));
    }
  }
  return { tools, lacks };
}

/** Marks what it can, and returns a sentence on each thing that it could not learn. */
async function learnReach(judge: VariantJudge, reaches: Reach[]): Promise<string[]> {
  const paths = [...new Set(reaches.map(({ path }) => path))];
  if (paths.length === 0) return [];
  if (judge.rechecks.length === 0) return [unknown(paths, 'no check could be run')];
  const { tools, lacks } = await chooseTools(judge.patched, paths);
  const measured = reaches.filter(({ path }) => [...tools.values()].flat().includes(path));
  if (measured.length === 0) return lacks;
  try {
    await watchReach(judge, tools, measured);
    await confirmReach(judge, measured);
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    return [...lacks, unknown([...tools.values()].flat(), error.message)];
  }
  const doubtful = spansOf(judge.code, measured, isUnknown).map(placeOf);
  const names = [...tools.keys()].map(({ meter }) => meter.tool).join(' or ');
  const why = `${names} did not see it run, and a trap could not confirm that`;
  return doubtful.length > 0 ? [...lacks, unknown(doubtful, why)] : lacks;
}

/** Which of the lines that a patch wrote do the checks run, and which does valid use? */
export async function measureCoverage(
  { statements, unread }: Survey,
  judge: VariantJudge,
  isRequired: boolean,
): Promise<Coverage> {
  const reaches = statements.map((statement): Reach => ({ ...statement }));
  const unreadLines = unread
    .flatMap((path) => judge.code.get(path)?.hunks ?? [])
    .flatMap(({ added }) => added.filter((line) => /\w/.test(line)));
  const unknowns = [
    ...(unreadLines.length > 0 ? [unknown(unread, 'patchassay cannot parse it')] : []),
    ...(await learnReach(judge, reaches)),
  ];
  const spans = spansOf(judge.code, reaches, isUnreached);
  const gaps = unknowns.map(
    (summary): Gap => ({ code: 'coverage-unknown', blame: 'infrastructure', summary, affects: [] }),
  );
  if (spans.length > 0) {
    const summary = `Coverage is required, and no valid use runs ${listSome(spans.map(placeOf))}.`;
    gaps.push({ code: 'unreached-lines', blame: 'case', summary, affects: [] });
  }
  const unlisted = spans.slice(MOST_LEADS).map(placeOf);
  return {
    changedLines: linesIn(reaches) + unreadLines.length,
    coveredLines: unknowns.length > 0 ? null : linesIn(reaches.filter(({ byAnyCheck }) => byAnyCheck)),
    evidence: combine(
      { log: reaches.length > 0 ? [`=== coverage\n${reaches.map(logReach).join('')}`] : [] },
      { leads: spans.slice(0, MOST_LEADS).map(unreachedLead) },
      { untested: unlisted.length > 0 ? [`Beyond the leads, no valid use runs ${listSome(unlisted)}.`] : [] },
      isRequired ? { gaps } : { untested: unknowns },
    ),
  };
}
