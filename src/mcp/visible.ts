import { meaning, searchLines, whyNotSearched } from '../report/words.ts';
import type { VerifiedRun } from '../store/runs.ts';
import type { Finding, Gap } from '../verdict/verdict.ts';

const WITHHELD =
  'A hidden check gave this. Its name, input and output are withheld, so look for what the fix still misses.';

export const visibleGaps = (gaps: Gap[]) =>
  gaps.map(({ code, blame, summary, detail, hidden }) =>
    hidden ? { code, blame, summary: WITHHELD, hidden } : { code, blame, summary, detail },
  );

const findingHeading = ({ kind, summary, check, hidden }: Finding, index: number) =>
  hidden
    ? { number: index + 1, kind, summary: WITHHELD, hidden }
    : { number: index + 1, kind, summary, check };

/** Only listed fields pass, so that one which a later release adds cannot leak. Hidden checks still decide the outcome. */
export function visibleVerdict({ verdict, record }: VerifiedRun) {
  const { run, outcome, grade, answers, findings, gaps, leads, untested, checks, strength } = verdict;
  const { hiddenUntested = [] } = record;
  return {
    run,
    outcome,
    grade,
    summary: [meaning(verdict), whyNotSearched(verdict)].filter(Boolean).join(' '),
    answers,
    findings: findings.map(findingHeading),
    gaps: visibleGaps(gaps),
    leads: leads.flatMap(({ kind, summary, file, line, hidden }) =>
      hidden ? [] : { kind, summary, file, line },
    ),
    untested: untested.filter((text) => !hiddenUntested.includes(text)),
    checks: checks.flatMap(({ name, kind, passed, summary, hidden }) =>
      hidden ? [] : { name, kind, passed, summary },
    ),
    searched: searchLines(verdict),
    strength,
  };
}
