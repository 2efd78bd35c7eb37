import type { Tree } from '../../evidence/gate.ts';
import type { Observation, Worker } from '../../search/worker/worker.ts';
import type { Gap } from '../../verdict/verdict.ts';
import type { Tally } from '../claims/cut-short.ts';
import type { Suspect } from '../flaws/suspects.ts';
import { show } from '../inputs/json/json.ts';
import { isRefusal } from '../inputs/json/neighbors.ts';
import { resize } from '../inputs/json/scale.ts';
import { tell } from '../inputs/json/tell.ts';
import { confirmed, isReportedFlaw, isTimed, type Trial, workerOn } from '../probe/baseline.ts';
import { withCanary } from './state-guard.ts';

const ATTACK_REPEATS = 5;
// How a command-line tool in Python refuses an input.
const REFUSING_EXIT = /^it exited with (?!0$|None$)/;
const GARBLED = /^Error: The command printed a line that is not JSON/;

/** Neither a result nor a refusal. */
export const hasNoAnswer = ({ died, detail = '', threw = '' }: Observation): boolean =>
  died ? !REFUSING_EXIT.test(detail) : GARBLED.test(threw);

interface GivenRun {
  /** Of the attacks that fire on the base, several times over. */
  attacks: Observation[];
  benign: Observation[];
  hits: Suspect[];
  /** Warm, for the search to go on with. */
  worker: Worker;
}

/** Runs the case's own inputs on a patched tree, and adds the places that they run to `covered`. */
export async function runGiven(
  trial: Trial,
  tree: Tree,
  paths: string[],
  covered: Set<string>,
  tally: Tally,
): Promise<GivenRun> {
  const { rig, given, firing, searchTimeoutMs } = trial;
  const patiently = { timeoutMs: trial.timeoutMs, careful: true };
  const briefly = { timeoutMs: searchTimeoutMs, careful: true };
  const tracing = workerOn(trial, tree, rig.probe.run ? [] : paths);
  // Counting coverage slows the code down, so time is measured in a worker that does not.
  const timed = isTimed(trial) ? workerOn(trial, tree) : undefined;
  await timed?.call(given.benign.slice(0, 2), patiently);

  const repeats = timed || rig.probe.reset ? 1 : ATTACK_REPEATS;
  const attacks = await (timed ?? tracing).call(
    Array.from({ length: repeats }, () => firing).flat(),
    timed ? briefly : { ...patiently, covered },
  );
  // A patch can open what the base never served.
  const silent = given.attacks.filter((attack) => !firing.includes(attack));
  const others = await (timed ?? tracing).call(silent, briefly);
  // As on the base, attacks and benign inputs share no process: one may use up the state that the other needs.
  await tracing.stop();
  const benign = await tracing.call(given.benign, { ...patiently, covered });

  const seen = [...attacks, ...others, ...benign];
  const sighted: Suspect[] = [];
  (await trial.detect(seen)).forEach((sightings, index) => {
    const { input } = seen[index] as Observation;
    if (!sighted.some((hit) => hit.input === input))
      sighted.push(...sightings.map((sighting) => ({ input, origin: input, steps: [], sighting })));
  });
  const hits = await confirmed(trial, tree, sighted);
  if (timed) {
    const short = firing.map((attack) => resize(attack, () => 2));
    await tracing.call(short, { ...briefly, covered }).finally(tracing.stop);
  }
  const onSpoiled = (batch: Observation[]): void => {
    const refusedAtEnd =
      batch.length - 1 - batch.findLastIndex((each) => !isRefusal(each, attacks.slice(0, 5)));
    tally.spoiled += Math.max(0, refusedAtEnd - 1);
  };
  const worker = timed ?? (await withCanary(tracing, given.benign, patiently, onSpoiled));
  return { attacks, benign, hits, worker };
}

/** An attack that got no answer, or no judgment, was not shown to be stopped. */
export function unanswered(trial: Trial, attacks: Observation[], hits: Suspect[]): Gap[] {
  const { rig, firing } = trial;
  const gap = (code: string, summary: string): Gap[] => [
    { code, blame: 'patch', summary, affects: ['closed'] },
  ];
  const told = (attack: Observation): string =>
    `On the patched tree, the attack ${show(attack.input)} ${tell(attack)}`;

  const dead = attacks.find(hasNoAnswer);
  if (dead) return gap(dead.died === 'hang' ? 'timeout' : 'check-broken', `${told(dead)}.`);
  // Judges often trip over a refusal, which leaves them nothing to read.
  const unjudged = attacks.find((attack) => attack.result && rig.judgeError(attack));
  if (unjudged)
    return gap('check-broken', `${told(unjudged)}, and the judge failed: ${show(rig.judgeError(unjudged))}.`);
  const unproven = hits.find(
    ({ input, sighting }) =>
      firing.includes(input) && isReportedFlaw(trial, sighting) && sighting.detector !== 'slow-input',
  );
  if (!unproven) return [];
  return gap(
    'flaky',
    `The attack ${show(unproven.input)} showed the flaw on the patched tree, but never in a fresh process.`,
  );
}
