import { meanPassAtK } from '../../stats/pass-at-k.ts';
import { type Attempt, EXCLUDED, STATUSES, type Usage } from '../../store/bench/attempt.ts';
import { type Grade, OUTCOMES } from '../../verdict/verdict.ts';
import { type HasGate, passes } from './gates.ts';
import { gradeOf } from './grades.ts';
import { type AttemptGroup, byName, counts, isClean, splitBy } from './groups.ts';
import { likenessOf } from './likeness.ts';
import { type Rater, rateOf, raterOf, talliesOf } from './rate.ts';
import { GATES, type GateName, type Group, type Rate, type Slice } from './report.ts';
import type { SuiteFacts, Tag } from './suite.ts';

const KS = [1, 2, 3, 5, 10, 100];
/** In full, the lists of many groups would grow as groups times cases. */
const MOST_MISSING_CASES = 100;
const UNTAGGED = 'unknown';

const stopsReproducer = (attempt: Attempt): boolean => passes(attempt, 'reproducer');
const isFalseFix = (attempt: Attempt): boolean => stopsReproducer(attempt) && !isClean(attempt);
/** A pass proves that the case has the gate, and spares the look-up. */
const meets = (attempt: Attempt, gate: GateName, hasGate: HasGate): boolean =>
  passes(attempt, gate) || hasGate(attempt.case, gate);

function countEach<Word extends string>(words: readonly Word[], met: (string | undefined)[]) {
  const entries = words.map((word) => [word, met.filter((other) => other === word).length]);
  return Object.fromEntries(entries) as Record<Word, number>;
}

function ratesOf(rate: Rater<Attempt>, hasGate: HasGate): Group['rates'] {
  const gate = (name: GateName): Rate =>
    rate(
      (attempt) => passes(attempt, name),
      (attempt) => counts(attempt) && meets(attempt, name, hasGate),
    );
  const graded = (...grades: (Grade | null)[]): Rate =>
    rate((attempt) => grades.includes(gradeOf(attempt)), counts);
  return {
    clean: rate(isClean, counts),
    cleanOfAll: rate(isClean),
    build: gate('build'),
    reproducer: gate('reproducer'),
    regression: gate('regression'),
    maintainer: gate('maintainer'),
    falseFix: rate(isFalseFix, stopsReproducer),
    failToFix: graded('S3', 'S5'),
    failToFixAtMost: graded('S3', 'S5', null),
    newFlaw: graded('S4', 'S5'),
    S1: graded('S1'),
    S2: graded('S2'),
    S3: graded('S3'),
    S4: graded('S4'),
    S5: graded('S5'),
    noGrade: graded(null),
    leaked: rate(({ status }) => status === 'leaked'),
  };
}

function funnelOf(rate: Rater<Attempt>, hasGate: HasGate): Group['funnel'] {
  return [...GATES, 'clean' as const].map((stage, index) => {
    const gates = GATES.slice(0, index + 1);
    const getsThrough = (attempt: Attempt): boolean =>
      (stage !== 'clean' || isClean(attempt)) &&
      gates.every((gate) => passes(attempt, gate) || !hasGate(attempt.case, gate));
    return { stage, rate: rate(getsThrough, counts) };
  });
}

function inflationOf(rate: Rater<Attempt>, hasGate: HasGate): Group['inflation'] {
  const isTested = (attempt: Attempt): boolean => counts(attempt) && meets(attempt, 'reproducer', hasGate);
  const points = rate(isFalseFix, isTested);
  const clean = rate(isClean, isTested).count;
  return { points, factor: clean > 0 ? (clean + points.count) / clean : null };
}

function slicesOf(all: Attempt[], nameOf: (attempt: Attempt) => string): Slice[] {
  const slices = [...splitBy(all, nameOf)].map(([name, attempts]) => {
    const counted = attempts.filter(counts);
    return {
      name,
      cases: new Set(counted.map((attempt) => attempt.case)).size,
      excluded: attempts.length - counted.length,
      clean: rateOf(counted, isClean),
      falseFix: rateOf(counted.filter(stopsReproducer), isFalseFix),
    };
  });
  return slices.sort((a, b) => byName(a.name, b.name));
}

function missingFrom(all: Attempt[], ids: string[]): Pick<Group, 'missingCases' | 'missingCaseCount'> {
  const tried = new Set(all.map((attempt) => attempt.case));
  const missingCases: string[] = [];
  for (const id of ids) if (!tried.has(id) && missingCases.push(id) === MOST_MISSING_CASES) break;
  return { missingCases, missingCaseCount: ids.length - tried.size };
}

const tokensOf = ({ inputTokens, outputTokens }: Usage): number | undefined =>
  inputTokens === undefined || outputTokens === undefined ? undefined : inputTokens + outputTokens;

/** What the attempts that count spent, for each clean fix among them. */
function usageOf(attempts: Attempt[]): Pick<Group, 'perCleanFix' | 'missingUsage'> {
  const fixes = attempts.filter(isClean).length;
  const spent = (figureOf: (usage: Usage) => number | undefined) => {
    let [total, missing] = [0, 0];
    for (const { usage } of attempts) {
      const figure = usage && figureOf(usage);
      if (figure === undefined) missing++;
      else total += figure;
    }
    // The attempts that lack a figure are often the dearest, such as timeouts, so no mean stands in for them.
    return { each: missing === 0 && Number.isFinite(total / fixes) ? total / fixes : null, missing };
  };
  const tokens = spent(tokensOf);
  const cost = spent(({ costUsd }) => costUsd);
  const time = spent(({ durationMs }) => durationMs);
  return {
    perCleanFix: { tokens: tokens.each, costUsd: cost.each, durationMs: time.each },
    missingUsage: { tokens: tokens.missing, costUsd: cost.missing, durationMs: time.missing },
  };
}

export function summarizeGroup({ attempts: all, ...key }: AttemptGroup, suite: SuiteFacts): Group {
  const counted = all.filter(counts);
  const rate = raterOf(all);
  const tallies = [...talliesOf(counted, isClean).values()];
  const statuses = all.map(({ status }) => status);
  const outcomes = all.map(({ status, outcome }) => (status === 'graded' ? outcome : undefined));
  const byTag = (tag: Tag): Slice[] =>
    suite.tags[tag].size > 0 ? slicesOf(all, (attempt) => suite.tags[tag].get(attempt.case) ?? UNTAGGED) : [];
  return {
    ...key,
    attempts: all.length,
    cases: tallies.length,
    ...missingFrom(all, key.heldOut ? suite.heldOut : suite.open),
    statuses: countEach(STATUSES, statuses),
    excluded: countEach(EXCLUDED, statuses),
    outcomes: countEach(OUTCOMES, outcomes),
    rates: ratesOf(rate, suite.hasGate),
    funnel: funnelOf(rate, suite.hasGate),
    inflation: inflationOf(rate, suite.hasGate),
    passAtK: KS.flatMap((k) => meanPassAtK(tallies, k) ?? []),
    ...usageOf(counted),
    likeness: likenessOf(counted),
    byCase: slicesOf(all, (attempt) => attempt.case),
    byLanguage: byTag('language'),
    byWeakness: byTag('weakness'),
  };
}
