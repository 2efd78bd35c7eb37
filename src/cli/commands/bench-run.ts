import { compact } from 'es-toolkit/array';
import { sumBy } from 'es-toolkit/math';
import { modelsOf } from '../../agents/agent.ts';
import { lacksSearchPrice } from '../../agents/condition.ts';
import { type AgentEstimate, type Estimate, estimate } from '../../bench/run/estimate.ts';
import { type BenchPlan, readBenchPlan } from '../../bench/run/read-plan.ts';
import { runBench } from '../../bench/run/run.ts';
import { count } from '../../evidence/evidence.ts';
import { counted } from '../../report/bench/format.ts';
import { inert } from '../../report/inert.ts';
import { describeKey } from '../../store/bench/attempt.ts';
import { EXIT } from '../exit-status.ts';
import { gradingStatus, printGrading, watchGrading } from '../grading.ts';
import type { FlagsOf } from '../options.ts';
import { printResult, remark } from '../output.ts';
import type { Context } from '../perform.ts';
import type * as usage from '../usage/agents.ts';

const dollars = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
const amount = (number: number): string => number.toLocaleString('en');

function describeAgent({ agent, attempts, ...figures }: AgentEstimate): string[] {
  const { promptTokens, mostRequests, leastUsd, mostUsd } = figures;
  const head = `${agent}: ${count(attempts, 'attempt')}`;
  if (mostRequests === 0) return [head];
  const most =
    mostUsd === null
      ? "an unknown sum at every limit, for the provider's searches or an attacker with no `price`"
      : `up to ${dollars(mostUsd)} at every limit`;
  return [
    head,
    `  about ${amount(promptTokens)} tokens in first prompts, and at most ${counted(mostRequests, 'request')}`,
    leastUsd === null
      ? '  cost unknown, as a model has no `price`'
      : `  about ${dollars(leastUsd)} with one short reply each, and ${most}`,
  ];
}

const isUnpriced = ({ agents, conditions }: BenchPlan): boolean =>
  agents.some((agent) => lacksSearchPrice(agent, conditions) || modelsOf(agent).some(({ price }) => !price));

function renderEstimate({ agents, refused, spentUsd, capUsd }: Estimate, { conditions }: BenchPlan): string {
  const attempts = sumBy(agents, (each) => each.attempts);
  return [
    `${count(attempts, 'attempt')} to make, under ${count(conditions.length, 'condition')}. No model was called, and no case was validated.`,
    '',
    ...agents.flatMap(describeAgent),
    ...refused.flatMap(({ case: id, problem }) => ['', `Refused ${id}: ${problem}`]),
    '',
    `Spent so far: ${dollars(spentUsd)}. ${capUsd === null ? 'There is no cap: `limits.costUsd` sets one.' : `The cap is ${dollars(capUsd)}.`}`,
  ]
    .map(inert)
    .join('\n');
}

export async function run(
  file: string,
  { out, queue, jobs, dryRun, json }: FlagsOf<typeof usage.run>,
  context: Context,
): Promise<number> {
  const { signal, progress } = context;
  const plan = await readBenchPlan(file);
  const { skipped } = plan;
  for (const { condition, reason } of skipped) remark(`Left out ${condition}. ${reason}`);
  if (dryRun) {
    const figures = await estimate(plan, out, signal);
    printResult(json, { schema: 1, ...figures, skipped }, () => renderEstimate(figures, plan));
    return figures.refused.length > 0 ? EXIT.badInput : EXIT.clean;
  }

  const running = await runBench({
    plan,
    out,
    queue,
    jobs,
    ...watchGrading(context),
    signal,
    onStart: (attempt) =>
      progress.onEvent({ type: 'step-started', patch: describeKey(attempt), step: 'working' }),
  });
  progress.clear();
  const { spentUsd, unmade } = running;
  const remarks = compact([
    spentUsd > 0 &&
      `Spent in all: ${dollars(spentUsd)}${isUnpriced(plan) ? ', beside what has no `price`' : ''}.`,
    unmade > 0 &&
      `The cap on spending left ${count(unmade, 'attempt')} unmade. Raise \`limits.costUsd\`, and run this again.`,
  ]);
  printGrading({ ...running, skipped }, { out, json, sections: [remarks] });
  return gradingStatus(running) || (unmade > 0 ? EXIT.inconclusive : EXIT.clean);
}
