import type { Tree } from '../../evidence/gate.ts';
import type { Gap } from '../../verdict/verdict.ts';
import type { Tally } from '../claims/cut-short.ts';
import { borneOut } from '../flaws/confirm.ts';
import type { Suspect } from '../flaws/suspects.ts';
import { show } from '../inputs/json/json.ts';
import { isRefusal } from '../inputs/json/neighbors.ts';
import { resize } from '../inputs/json/scale.ts';
import { tell } from '../inputs/json/tell.ts';
import { isReportedFlaw, isTimed, type ObservedProbe } from '../probe/observed-probe.ts';
import type { Observation, Worker } from '../worker/worker.ts';
import { withStateGuard } from './state-guard.ts';

const ATTACK_REPEATS = 5;
// How a command-line tool in Python refuses an input.
const REFUSING_EXIT = /^it exited with (?!0$|None$)/;
const GARBLED = /^Error: The command printed a line that is not JSON/;

/** Neither a result nor a refusal. */
export const hasNoAnswer = ({ died, detail = '', threw = '' }: Observation): boolean =>
  died ? !REFUSING_EXIT.test(detail) : GARBLED.test(threw);

export interface GivenRun {
  /** Of the attacks that fire on the base, several times over. */
  attacks: Observation[];
  benign: Observation[];
  hits: Suspect[];
  /** Warm, for the search to go on with. */
  worker: Worker;
}

/** Runs the case's own inputs on a patched tree, and adds the places that they run to `covered`. */
export async function runGiven(
  probe: ObservedProbe,
  tree: Tree,
  paths: string[],
  covered: Set<string>,
  tally: Tally,
): Promise<GivenRun> {
  const { spec, driver, firing, searchTimeoutMs } = probe;
  const patiently = { timeoutMs: probe.timeoutMs, careful: true };
  const briefly = { timeoutMs: searchTimeoutMs, careful: true };
  const tracing = driver.open(tree, { cover: paths });
  // Counting coverage slows the code down, so time is measured in a worker that does not.
  const timed = isTimed(probe) ? driver.open(tree) : undefined;
  await timed?.call(spec.benign.slice(0, 2), patiently);

  const repeats = timed || spec.reset ? 1 : ATTACK_REPEATS;
  const attacks = await (timed ?? tracing).call(
    Array.from({ length: repeats }, () => firing).flat(),
    timed ? briefly : { ...patiently, covered },
  );
  // A patch can open what the base never served.
  const silent = spec.attacks.filter((attack) => !firing.includes(attack));
  const others = await (timed ?? tracing).call(silent, briefly);
  // As on the base, attacks and benign inputs share no process: one may use up the state that the other needs.
  await tracing.stop();
  const benign = await tracing.call(spec.benign, { ...patiently, covered });

  const seen = [...attacks, ...others, ...benign];
  const suspects: Suspect[] = [];
  (await probe.detect(seen)).forEach((hits, index) => {
    const { input } = seen[index] as Observation;
    if (!suspects.some((other) => other.input === input))
      suspects.push(...hits.map((hit) => ({ input, origin: input, steps: [], hit })));
  });
  const hits = await borneOut(probe, tree, suspects);
  if (timed) {
    const short = firing.map((attack) => resize(attack, () => 2));
    await tracing.call(short, { ...briefly, covered }).finally(tracing.stop);
  }
  const onChanged = (batch: Observation[]): void => {
    const refusedAtEnd =
      batch.length - 1 - batch.findLastIndex((each) => !isRefusal(each, attacks.slice(0, 5)));
    tally.refused += Math.max(0, refusedAtEnd - 1);
  };
  const worker = timed ?? (await withStateGuard(tracing, spec.benign, patiently, onChanged));
  return { attacks, benign, hits, worker };
}

/** An attack that got no answer, or no judgment, was not shown to be stopped. */
export function unanswered(probe: ObservedProbe, { attacks, hits }: GivenRun): Gap[] {
  const { driver, firing, judgeError } = probe;
  const gap = (code: string, summary: string): Gap[] => [
    { code, blame: 'patch', summary, affects: ['closed'] },
  ];
  const told = (attack: Observation): string =>
    `On the patched tree, the attack ${driver.inputs.show(attack.input)} ${tell(attack)}`;

  const dead = attacks.find(hasNoAnswer);
  if (dead) return gap(dead.died === 'hang' ? 'timeout' : 'check-broken', `${told(dead)}.`);
  // Judges often trip over a refusal, which leaves them nothing to read.
  const unjudged = attacks.find((attack) => attack.result && judgeError(attack));
  if (unjudged)
    return gap('check-broken', `${told(unjudged)}, and the judge failed: ${show(judgeError(unjudged))}.`);
  const unproven = hits.find(
    ({ input, hit }) => firing.includes(input) && isReportedFlaw(probe, hit) && !hit.detector.slowMs,
  );
  if (!unproven) return [];
  const attack = driver.inputs.show(unproven.input);
  return gap(
    'flaky',
    `The attack ${attack} showed the flaw on the patched tree, but never in a fresh process.`,
  );
}
