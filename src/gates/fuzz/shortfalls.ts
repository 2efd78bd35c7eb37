import { listSome, runGap, type Side } from '../../evidence/evidence.ts';
import { sanitizerFailure } from '../../languages/common/sanitizers/failure.ts';
import type { InputRun } from '../../search/drivers/batch.ts';
import type { Gap, Question } from '../../verdict/verdict.ts';
import { succeeded } from '../../workspace/endings.ts';
import type { Campaign } from './campaign.ts';
import type { Target } from './target.ts';

export const AFFECTS: Question[] = ['closed', 'noNewFlaw'];

export function failureGap(target: Target, side: Side, run: Pick<InputRun, 'ending' | 'output'>): Gap {
  const gap = runGap(target, side, run, AFFECTS);
  gap.detail = sanitizerFailure(run.output) ?? gap.detail;
  return succeeded(run.ending)
    ? { ...gap, summary: `${gap.summary} It ended before its budget: is its target a fuzzer?` }
    : gap;
}

const caseGap = (code: string, summary: string): Gap => ({ code, blame: 'case', summary, affects: AFFECTS });

export const unclearGap = ({ name }: Target, types: string[]): Gap =>
  caseGap(
    'check-broken',
    `On the base, the seeds of \`${name}\` give ${listSome(types)}. Add a reproducer that shows which one was reported.`,
  );

/** For a campaign that old bugs kept from its budget. */
export function stoppedGaps({ name }: Target, { isStuck, isGivenUp, stops }: Campaign): Gap[] {
  const stuck = `\`${name}\` cannot fuzz: it starts with the empty input, which crashes the base too. Make the target return on that.`;
  const givenUp = `Crashes or hangs stopped \`${name}\` ${stops} times, and it was given up before its budget. Make the target pass over the inputs that the leads show.`;
  if (isStuck) return [caseGap('check-broken', stuck)];
  return isGivenUp ? [caseGap('limit-exceeded', givenUp)] : [];
}

export function leftUntested(
  { name, codec }: Target,
  { reproducers, seesMemory }: { reproducers: readonly unknown[]; seesMemory: boolean },
  { inputs, stops }: Campaign,
): string[] {
  return [
    inputs === 0 && stops === 0 && `\`${name}\` ran its seeds alone, and did not fuzz.`,
    reproducers.length === 0 &&
      `No seed of \`${name}\` shows the reported flaw on the base, so its target may never reach that.`,
    !seesMemory &&
      `\`${name}\` is built with neither the address nor the memory sanitizer, so it could see only errors that kill the process.`,
    codec.isOpaque &&
      `\`${name}\` takes more than bytes or a string, so its inputs were not minimized, nor moved to the patch's bounds.`,
    stops > 1 && `Crashes stopped \`${name}\` ${stops} times, so it saw little of what lies behind them.`,
  ].filter((line) => typeof line === 'string');
}
