import { type Attempt, describeKey } from '../../store/bench/attempt.ts';
import type { BenchManifest } from '../../store/bench/manifest.ts';
import type { BenchResults } from '../../store/bench/results.ts';
import { clip, counted, someOf } from './format.ts';
import { type HasGate, passes } from './gates.ts';
import { heldOutCases, hidesNothing, isClean, splitBy } from './groups.ts';
import { GATES, type ReportWarning } from './report.ts';
import { warn } from './warnings.ts';

const someRows = (rows: Attempt[]): string => someOf(rows.slice(0, 5).map(describeKey), rows.length);

/** The cases whose attempts were not all graded with the same checks, settings and toolchains. */
export function unevenlyGraded(attempts: Attempt[]): Set<string> {
  const first = new Map<string, string>();
  const mixed = new Set<string>();
  for (const { case: id, status, gradedWith, gradedOn } of attempts) {
    if (status !== 'graded' || gradedWith === undefined) continue;
    const grading = `${gradedWith} ${gradedOn}`;
    if (!first.has(id)) first.set(id, grading);
    else if (first.get(id) !== grading) mixed.add(id);
  }
  return mixed;
}

function mixedGrading(attempts: Attempt[]): string | false {
  const mixed = unevenlyGraded(attempts);
  return (
    mixed.size > 0 &&
    `In ${counted(mixed.size, 'case')}, the attempts did not all meet the same checks and settings: ${someOf([...mixed])}. Grade them again before comparing.`
  );
}

function contradictions(attempts: Attempt[], hasGate: HasGate): string | false {
  const rows = attempts.filter(
    (attempt) =>
      isClean(attempt) && GATES.some((gate) => !passes(attempt, gate) && hasGate(attempt.case, gate)),
  );
  return (
    rows.length > 0 &&
    `The clean rate counts, and the funnel drops, ${counted(rows.length, 'attempt')} marked clean without passing every gate: ${someRows(rows)}.`
  );
}

/** Names are compared exactly, so a slip in one silently splits a case or a group in two. */
function similarNames(attempts: Attempt[], field: 'case' | 'agent' | 'condition'): string[] {
  const plain = (name: string): string => name.normalize('NFKC').toLowerCase().trim().replace(/\.$/, '');
  return [...splitBy(new Set(attempts.map((attempt) => attempt[field])), plain).values()]
    .filter((names) => names.length > 1)
    .map(
      (names) =>
        `The ${field}s ${someOf(names.map((name) => `"${name}"`))} look alike, and are counted apart. If they are one, spell them the same, down to spaces and the encoding of accents.`,
    );
}

function manifestWarnings({ cases, intakes }: BenchManifest, results: BenchResults): ReportWarning[] {
  const heldOut = heldOutCases(results);
  const invalid = cases.map(({ id, validation }) => {
    if (validation?.problem === undefined) return false;
    // Reports get shared, and a problem may quote a hidden check or its output.
    return heldOut.has(id) || !hidesNothing(results, id)
      ? `The case ${clip(id)} is not valid. bench.json says why.`
      : `The case ${clip(id)} is not valid: ${clip(validation.problem.replace(/\s+/g, ' '), 300)}`;
  });
  const listed = (list: 'nullPatches' | 'unknownIds' | 'duplicates', what: (count: number) => string) =>
    intakes.map(
      ({ source, [list]: ids }) =>
        ids.length > 0 && `${clip(source)} has ${what(ids.length)}: ${someOf(ids)}.`,
    );
  return warn({
    'invalid-cases': invalid,
    'null-patches': listed('nullPatches', (count) => counted(count, 'null patch', 'null patches')),
    'unknown-ids': listed('unknownIds', (count) => `${counted(count, 'id')} that no case has`),
    duplicates: listed('duplicates', (count) => counted(count, 'duplicate')),
  });
}

export function unfinishedWarnings({ isWaiting, isRegrading }: BenchResults): ReportWarning[] {
  const effects = [
    isWaiting && 'some attempts have no result yet and are in no rate',
    isRegrading && 'some results shown are about to be replaced',
  ].filter(Boolean);
  const summary = `The grading is unfinished: ${effects.join(', and ')}. Let it end, or run it again to go on.`;
  return warn({ 'unfinished-grading': effects.length > 0 && summary });
}

/** What is amiss in the raw files. */
export function fileWarnings(results: BenchResults, hasGate: HasGate): ReportWarning[] {
  const { attempts, doubled, tornLine, manifest } = results;
  const ofRows = warn({
    'mixed-grading': mixedGrading(attempts),
    'contradictory-rows': contradictions(attempts, hasGate),
    'similar-names': (['agent', 'condition', 'case'] as const).flatMap((key) => similarNames(attempts, key)),
    'doubled-rows':
      doubled.length > 0 &&
      `A later row for the same attempt replaced ${counted(doubled.length, 'row')}: ${someRows(doubled)}.`,
    'torn-line':
      tornLine !== undefined &&
      `The last line, ${tornLine}, is cut short and was skipped. The run that wrote it may be unfinished.`,
  });
  return manifest ? [...ofRows, ...manifestWarnings(manifest, results)] : ofRows;
}
