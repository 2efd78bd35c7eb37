import type { Case } from '../case/case.ts';
import type { Policy } from '../case/policy.ts';
import { combine, type Evidence, isSound, listSome, type Proof } from '../evidence/evidence.ts';
import type { Listed } from '../evidence/gate.ts';
import type { FlawAssessment } from '../gates/flaws/flaw-gate.ts';
import type { OwnTestsAssessment } from '../gates/own-tests/own-tests-gate.ts';
import { couldHaveMissed } from '../gates/repeats.ts';
import { leadKey } from '../store/change.ts';
import { conclude } from '../verdict/conclude.ts';
import type { Disclosure, Gates, Lead, Verdict } from '../verdict/verdict.ts';
import { withFlagHint } from './claim.ts';
import type { Examination } from './examine.ts';
import type { Requirement } from './options.ts';
import { policyGaps } from './policy/demands.ts';
import { shortfalls } from './shortfalls.ts';

export interface Heading {
  run: string;
  case: Case;
  patch: { name: string; sha256: string };
  require: Requirement[];
  caveats: string[];
  /** Those that were known before the patch ran. */
  leads: Lead[];
  policy?: Policy;
  /** The keys of the leads that stay quiet. */
  intended: ReadonlySet<string>;
  hasNoCase: boolean;
  disclosure: Disclosure;
}

function gatesOf(subject: Case, { built, checks }: Examination): Gates {
  // Neither another crash nor a larger input undoes that the reported exploit is stopped.
  const isAside = ({ kind, input }: Proof): boolean =>
    kind === 'new-flaw' || (kind === 'open-path' && input !== undefined);
  const passes = (evidence: Evidence): boolean =>
    isSound({ ...evidence, findings: evidence.findings.filter((finding) => !isAside(finding)) });
  const gate = (kinds: Listed['kind'][], ofProbes?: 'reproducer' | 'regression'): boolean | null => {
    const own = checks.filter(({ check }) => kinds.includes(check.kind)).map(({ assessment }) => assessment);
    const probed = checks.flatMap(({ assessment }) => (ofProbes && assessment.gates?.[ofProbes]) ?? []);
    return own.some(({ ran }) => ran) || probed.length > 0
      ? own.every(passes) && !probed.includes(false)
      : null;
  };
  return {
    build: built && !subject.build ? null : built,
    reproducer: gate(['reproducer'], 'reproducer'),
    regression: gate(['suite', 'behavior'], 'regression'),
    maintainer: gate(['maintainer']),
  };
}

/** Says once what several checks have in common. */
function blindChecks({ checks }: Examination): string[] {
  const names = checks.filter(({ assessment }) => assessment.isBlind).map(({ check }) => `\`${check.name}\``);
  return names.length > 0
    ? [`With no \`reached\` marker, ${listSome(names, 6)} cannot tell a refusal from an early exit.`]
    : [];
}

/** It names no check, since some may be hidden. */
function rareFlaws({ checks }: Examination): string[] {
  const counts = checks.flatMap(({ assessment }) => (assessment as FlawAssessment).silentRuns ?? []);
  const fewest = Math.min(...counts);
  return counts.length > 0
    ? [`Each check that showed no flaw ran at least ${fewest} times. ${couldHaveMissed(fewest)}`]
    : [];
}

/** Gathers the gates' evidence into a verdict, and the logs that it points to. */
export function writeVerdict(
  heading: Heading,
  examination: Examination,
): { verdict: Verdict; logs: Map<string, string>; hiddenUntested: string[] } {
  const { build, checks, built, repairs, readings = {} } = examination;
  const logs = new Map<string, string>();
  const sources = [
    { name: 'build', hidden: false, evidence: build },
    ...checks.map(({ check, assessment }) => ({
      name: check.name,
      hidden: check.hidden,
      evidence: assessment as Evidence,
    })),
    ...Object.entries(readings).map(([name, evidence]) => ({ name, hidden: false, evidence })),
  ].map(({ name, hidden, evidence }, index) => {
    const log =
      evidence.log.length > 0
        ? `logs/${index}-${name.replace(/[^\w.-]+/g, '-').slice(0, 60)}.log`
        : undefined;
    if (log) logs.set(log, evidence.log.join('\n'));
    return { evidence, log, origin: { check: name, ...(hidden ? { hidden } : {}) } };
  });

  const claimed = checks.find(({ assessment }) => 'reproducers' in assessment)?.assessment as
    | OwnTestsAssessment
    | undefined;
  const found = combine(...sources.map(({ evidence }) => evidence));
  // What was seen to run differently comes before what was only edited.
  const allLeads = [
    ...sources.flatMap(({ evidence, origin }) =>
      evidence.leads.map((lead): Lead => ({ ...lead, ...origin })),
    ),
    ...heading.leads,
  ].sort((a, b) => Number('input' in b) - Number('input' in a));
  const intended = allLeads.filter((lead) => heading.intended.has(leadKey(lead, examination.change)));
  const leads = allLeads.filter((lead) => !intended.includes(lead));
  const missing = built
    ? shortfalls(heading.case, { ...found, leads }, heading.require, heading.hasNoCase)
    : combine({ untested: ['No check was run on the patch.'] });
  const findings = sources
    .flatMap(({ evidence, origin, log }) =>
      evidence.findings.map((finding) => ({ ...finding, ...origin, log })),
    )
    .map((finding, index) => ({
      ...finding,
      replay: `patchassay replay ${heading.run} --finding ${index + 1}`,
    }));
  const gaps = [
    ...sources.flatMap(({ evidence, origin, log }) =>
      evidence.gaps.map((gap) => ({
        ...(heading.hasNoCase ? withFlagHint(gap, origin.check) : gap),
        ...origin,
        log,
      })),
    ),
    ...missing.gaps,
    ...(built && heading.policy ? policyGaps(heading.policy, examination) : []),
  ];

  const verdict: Verdict = {
    schema: 1,
    run: heading.run,
    case: heading.case.id,
    patch: { ...heading.patch, repairs },
    ...conclude({ findings, gaps, examined: found.examined }),
    findings,
    gaps,
    leads,
    intended: intended.length > 0 ? intended : undefined,
    untested: [
      ...heading.caveats,
      ...missing.untested,
      ...blindChecks(examination),
      ...found.untested,
      ...rareFlaws(examination),
    ],
    gates: gatesOf(heading.case, examination),
    checks: checks.map(({ check: { name, kind, hidden }, assessment }) => ({
      name,
      kind,
      hidden,
      passed: isSound(assessment),
      summary: assessment.summary,
    })),
    searches: checks.flatMap(({ assessment }) => assessment.search ?? []),
    disclosure: heading.disclosure,
    reproducers: claimed?.reproducers,
    strength: examination.strength,
  };
  const hiddenUntested = [
    ...sources.flatMap(({ evidence, origin }) => (origin.hidden ? evidence.untested : [])),
    ...(checks.some(({ check, assessment }) => check.hidden && assessment.isBlind)
      ? blindChecks(examination)
      : []),
  ];
  // The library hands out exactly what is stored and printed, with no key that is undefined.
  return { verdict: JSON.parse(JSON.stringify(verdict)) as Verdict, logs, hiddenUntested };
}
