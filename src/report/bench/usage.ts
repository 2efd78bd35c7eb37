import type { Attempt, Usage } from '../../store/bench/attempt.ts';
import { isClean } from './groups.ts';
import type { Group } from './report.ts';

const tokensOf = ({ inputTokens, outputTokens }: Usage): number | undefined =>
  inputTokens === undefined || outputTokens === undefined ? undefined : inputTokens + outputTokens;

/** What the attempts that count spent, for each clean fix among them. */
export function usageOf(attempts: Attempt[]): Pick<Group, 'perCleanFix' | 'missingUsage'> {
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
