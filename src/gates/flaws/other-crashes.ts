import type { FlawCheck } from '../../case/case.ts';
import { combine, type Evidence } from '../../evidence/evidence.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import { aCrash } from '../../languages/common/crash.ts';
import { identity } from '../../languages/crash-kinds.ts';
import { crashJudge } from '../crashes/in-check.ts';
import type { Runner } from '../runner.ts';
import type { Series } from './series.ts';

type SeriesSoFar = Readonly<Pick<Series, 'hits' | 'runs' | 'first' | 'firstHit' | 'otherCrashes'>>;

/** Crashes that the check was not looking for: each is a new flaw, unless it is the base's. */
export async function judgeOtherCrashes(
  runner: Runner<FlawCheck>,
  onBase: SeriesSoFar,
  onPatched: SeriesSoFar,
  patched: PatchedTree,
): Promise<Evidence> {
  const distinct = new Map(onPatched.otherCrashes.map(({ crash }) => [identity(crash), crash]));
  if (distinct.size === 0) return combine();
  const runs = [onBase.firstHit?.run ?? onBase.first ?? [], onBase.otherCrashes.map(({ run }) => run)].flat();
  const judge = crashJudge(runner, patched, [...new Set(runs)], onBase.hits > 0);

  const parts = new Map<string, Partial<Evidence>>();
  for (const [key, crash] of distinct) {
    const judged = await judge(crash);
    // While the flaw still shows, any other crash that is not plainly new is most likely that very flaw.
    if (!judged.findings && onPatched.hits > 0) continue;
    const showing = onPatched.otherCrashes.filter((other) => identity(other.crash) === key);
    const summary = `\`${runner.check.name}\` also gives ${aCrash(crash)}, but only once in ${onPatched.runs} runs.`;
    const part: Partial<Evidence> =
      judged.findings && new Set(showing.map(({ run }) => run)).size === 1
        ? {
            gaps: [{ code: 'flaky', blame: 'patch', summary, affects: ['noNewFlaw'], detail: crash.excerpt }],
          }
        : judged;
    // Two crashes in one function read alike.
    parts.set((part.findings ?? part.gaps ?? part.leads)?.[0]?.summary ?? key, part);
  }
  return combine(...parts.values());
}
