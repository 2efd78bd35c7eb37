// A search that found nothing counts only if it could have found something.
import { count, type Evidence } from '../../evidence/evidence.ts';
import type { Losses } from '../../search/worker/worker.ts';
import type { Gap, Question } from '../../verdict/verdict.ts';
import type { ObservedProbe } from '../probe/observed-probe.ts';

/** With fewer answers than this, a search has not been through even the plainest rewrites. */
const LEAST_ANSWERS = 200;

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
  /** Why it ended before its budget did, other than for want of variants. */
  stopped?: 'benign inputs die' | 'slow hits';
}

type Cause = Pick<Gap, 'code' | 'blame'> & { why: string };

function causeOf({ budget, isUsedUp }: ObservedProbe, tally: Tally): Cause | undefined {
  const { tried, dead, unjudged, refused, losses, stopped } = tally;
  const broken = (why: string, blame: Gap['blame'] = 'patch'): Cause => ({
    code: 'check-broken',
    blame,
    why,
  });
  const share = (some: number): string => `${some} of ${count(tried, 'variant')}`;
  const remedy = 'Build the state anew in each call, or give the probe a `reset`';

  if (stopped === 'benign inputs die') return broken('every benign input ends its process');
  if (stopped === 'slow hits')
    return { code: 'timeout', blame: 'patch', why: 'it stopped at many slow inputs, and none was borne out' };
  if (isUsedUp) return broken(`on the base, its attacks stop working after other inputs. ${remedy}`, 'case');
  if (refused > tried / 2)
    return broken(
      `${share(refused)} ran in a process that had begun to refuse valid input. ${remedy}`,
      'case',
    );
  if (unjudged > tried / 2) return broken(`the judge failed on ${share(unjudged)}`);
  if (tried - dead >= LEAST_ANSWERS || (dead <= tried / 2 && losses.ms <= budget.ms / 2)) return undefined;
  return {
    code: losses.hasHung ? 'timeout' : 'check-broken',
    blame: 'patch',
    why: `inputs hung or ended the process, and only ${count(tried - dead, 'variant')} got an answer`,
  };
}

/** @param found What the search proved. An answer that is `no` already lacks nothing. */
export function cutShort(probe: ObservedProbe, tally: Tally, found: Evidence): Partial<Evidence> {
  const { spec, budget, firing } = probe;
  const has = (kind: string): boolean => found.findings.some((finding) => finding.kind === kind);
  const isAsked = spec.combinations.length > 0 || (budget.ms > 0 && budget.inputs > 0);
  if (!isAsked || has('open-path')) return {};
  const cause = causeOf(probe, tally);
  if (!cause) {
    const line = `Inputs that hung or ended the process took most of the time of \`${spec.name}\`.`;
    return { untested: tally.losses.ms > budget.ms / 2 ? [line] : [] };
  }
  const affects: Question[] = [
    ...(firing.length > 0 ? (['closed'] as const) : []),
    ...(has('new-flaw') ? [] : (['noNewFlaw'] as const)),
  ];
  const summary = `The search of \`${spec.name}\` proves nothing: ${cause.why}.`;
  return { gaps: affects.length > 0 ? [{ code: cause.code, blame: cause.blame, summary, affects }] : [] };
}
