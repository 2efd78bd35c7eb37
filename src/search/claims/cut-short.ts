// A search that found nothing counts only if it could have found something.
import { count, type Evidence } from '../../evidence/evidence.ts';
import type { FindingKind, Gap, Question } from '../../verdict/verdict.ts';
import type { ObservedProbe } from '../probe/observed-probe.ts';
import type { Losses } from '../worker/worker.ts';

/** With fewer answers than this, a search has not been through even the plainest rewrites. */
const LEAST_ANSWERS = 200;

const has = ({ findings }: Evidence, kind: FindingKind): boolean =>
  findings.some((each) => each.kind === kind);

/**
 * The gaps that a search's own findings leave standing. An answer that is `no` already lacks nothing.
 * @param decisive The kinds of finding that make up for every gap.
 */
export function stillMissing(
  gaps: Gap[],
  found: Evidence,
  decisive: FindingKind[] = ['open-path', 'new-flaw'],
): Gap[] {
  if (decisive.some((kind) => has(found, kind))) return [];
  const isOpen = (question: Question): boolean => question !== 'noNewFlaw' || !has(found, 'new-flaw');
  return gaps
    .map((gap) => ({ ...gap, affects: gap.affects.filter(isOpen) }))
    .filter(({ affects }) => affects.length > 0);
}

/** For a search that the case's time limit may have ended before its budget did. */
export function outOfTimeGaps(name: string, tried: number, planned: number, affects: Question[]): Gap[] {
  const summary = `\`${name}\` had time for only ${tried} of its ${planned} inputs. \`limits.timeout\` gives it more.`;
  return tried < planned ? [{ code: 'timeout', blame: 'patch', summary, affects }] : [];
}

/** What became of the variants of one search. */
export interface Tally {
  tried: number;
  /** Those that hung, ended the process or passed a limit. */
  dead: number;
  /** Those with a result on which the judge failed. */
  unjudged: number;
  /** Those that came after an input which made the process refuse valid use too. */
  refused: number;
  /** Over the whole search, with its neighbors and markers. */
  losses: Losses;
  /** Why it ended early, other than for want of variants. */
  stopped?: 'benign inputs die' | 'slow hits' | 'no time to start';
}

type Cause = [code: Gap['code'], blame: Gap['blame'], why: string];

function causeOf({ budget, isUsedUp }: ObservedProbe, tally: Tally): Cause | undefined {
  const { tried, dead, unjudged, refused, losses, stopped } = tally;
  const share = (some: number): string => `${some} of ${count(tried, 'variant')}`;
  const remedy = 'Build the state anew in each call, or give the probe a `reset`';

  if (stopped === 'benign inputs die')
    return ['check-broken', 'patch', 'every benign input ends its process'];
  if (stopped === 'slow hits')
    return ['timeout', 'patch', 'it stopped at many slow inputs, and none was borne out'];
  if (stopped === 'no time to start')
    return ['timeout', 'patch', 'its time ran out before any variant was tried. `--budget` gives it more'];
  if (isUsedUp)
    return ['check-broken', 'case', `on the base, its attacks stop working after other inputs. ${remedy}`];
  const refusing = `${share(refused)} ran in a process that had begun to refuse valid input. ${remedy}`;
  if (refused > tried / 2) return ['check-broken', 'case', refusing];
  if (unjudged > tried / 2) return ['check-broken', 'patch', `the judge failed on ${share(unjudged)}`];
  if (tried - dead >= LEAST_ANSWERS || (dead <= tried / 2 && losses.ms <= budget.ms / 2)) return undefined;
  const why = `inputs hung or ended the process, and only ${count(tried - dead, 'variant')} got an answer`;
  return [losses.hasHung ? 'timeout' : 'check-broken', 'patch', why];
}

/** For a probe whose variants told too little. */
export function cutShort(probe: ObservedProbe, tally: Tally, found: Evidence): Partial<Evidence> {
  const { spec, budget, firing } = probe;
  const isAsked = spec.combinations.length > 0 || (budget.ms > 0 && budget.inputs > 0);
  if (!isAsked) return {};
  const cause = causeOf(probe, tally);
  if (!cause) {
    const line = `Inputs that hung or ended the process took most of the time of \`${spec.name}\`.`;
    return { untested: tally.losses.ms > budget.ms / 2 && !has(found, 'open-path') ? [line] : [] };
  }
  const [code, blame, why] = cause;
  const summary = `The search of \`${spec.name}\` proves nothing: ${why}.`;
  const affects: Question[] = firing.length > 0 ? ['closed', 'noNewFlaw'] : ['noNewFlaw'];
  return { gaps: stillMissing([{ code, blame, summary, affects }], found, ['open-path']) };
}
