import type { BenchResults } from '../../store/bench/results.ts';
import { fileWarnings, unfinishedWarnings } from './file-warnings.ts';
import { groupWarnings } from './group-warnings.ts';
import { byName, groupsOf } from './groups.ts';
import type { Group, Report } from './report.ts';
import { suiteOf } from './suite.ts';
import { summarizeGroup } from './summarize-group.ts';

const byRank = (a: Group, b: Group): number =>
  Number(a.heldOut) - Number(b.heldOut) ||
  byName(a.condition, b.condition) ||
  (b.rates.clean.value ?? -1) - (a.rates.clean.value ?? -1) ||
  byName(a.agent, b.agent);

export function summarize(results: BenchResults, options: { pool?: boolean } = {}): Report {
  const suite = suiteOf(results);
  const ranked = groupsOf(results, options)
    .map((rows) => ({ group: summarizeGroup(rows, suite), attempts: rows.attempts }))
    .sort((a, b) => byRank(a.group, b.group));
  return {
    schema: 1,
    groups: ranked.map(({ group }) => group),
    // An unfinished grading comes first, as it explains many of the others.
    warnings: [
      ...unfinishedWarnings(results),
      ...groupWarnings(ranked),
      ...fileWarnings(results, suite.hasGate),
    ],
  };
}
