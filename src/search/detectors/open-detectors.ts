import { join } from 'node:path';
import { once } from 'es-toolkit/function';
import type { Tree } from '../../evidence/gate.ts';
import type { Consumer } from '../../languages/common/runtime.ts';
import { consumerFile } from '../../languages/runtimes.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import { blindPlace, type Driver, rerunOn } from '../drivers/driver.ts';
import { type Observation, type Worker, workerPool } from '../worker/worker.ts';
import { caseJudge } from './case-judge.ts';
import type { Detect, Detector, Hit, Judge } from './detector.ts';
import { type DetectorChoice, detectorNamed, detectorsOf, optionsOf } from './detectors.ts';
import { sameResult } from './same-result.ts';

/** A driver, and the detectors that judge what it observes. */
export interface OpenDetectors {
  driver: Driver;
  /** The detector that was named, or the judge. */
  declared?: Detector;
  /** That one, and those that watch every search, as far as the driver sees what they need. */
  detectors: Detector[];
  /** Takes what the benign inputs did on the base, and what the attacks did if that is known. */
  prepareDetectors(benign: Observation[], attacks?: Observation[]): Promise<Detect>;
  /** How the judge failed on this observation, or else on any since the last `close`. */
  judgeError(on?: Observation): string | undefined;
  /** Ends every process. The driver and the detectors can be called again. */
  close(): Promise<void>;
}

const detectBy =
  (judges: Map<Detector, Judge>): Detect =>
  async (observations) => {
    const hits = observations.map((): Hit[] => []);
    for (const [detector, judge] of judges) {
      (await judge(observations)).forEach((detection, index) => {
        if (detection) hits[index]?.push({ ...detection, detector });
      });
    }
    return hits;
  };

export function openDetectors(base: Tree, driver: Driver, spec: DetectorChoice): OpenDetectors {
  const { workspace, layer } = base;
  const helpers = workerPool(workspace);
  const helper = (call: string, name: 'probe' | 'judge'): Worker =>
    helpers.open({ layer, briefing: { entry: { call, name }, watch: {}, cover: [] }, services: false });

  const judgeErrors = new WeakMap<Observation, string>();
  let firstError: string | undefined;
  const onError = (on: Observation, error: string): void => {
    judgeErrors.set(on, error);
    firstError ??= error;
  };
  const own = spec.judge ? [caseJudge(helper(join(INSIDE.case, spec.judge), 'judge'), onError)] : [];
  if (spec.derived?.aim === 'same-result') own.push(sameResult);
  const detectors = [...own, ...detectorsOf(spec)].filter((detector) => !blindPlace(driver, detector));
  const shared = {
    attacks: once(() => rerunOn(driver, base)(spec.attacks, {})),
    onBase: rerunOn(driver, base),
    folder: join(INSIDE.tree, workspace.case.workdir),
    readsListAsText: driver.readsListAsText ?? false,
    bugErrors: driver.bugErrors,
    openHelper: (consumer: Consumer) => helper(join(INSIDE.input, consumerFile(consumer)), 'probe'),
  };

  return {
    driver,
    declared: own[0] ?? detectorNamed(spec.detector),
    detectors,
    async prepareDetectors(benign, seen) {
      const attacks = seen ? async () => seen : shared.attacks;
      const judges = new Map<Detector, Judge>();
      for (const detector of detectors) {
        const [options, isOwn] = [optionsOf(spec, detector), detector.name === spec.detector];
        judges.set(detector, await detector.prepare({ ...shared, options, isOwn, benign, attacks }));
      }
      return detectBy(judges);
    },
    judgeError: (on) => (on ? judgeErrors.get(on) : firstError),
    async close() {
      firstError = undefined;
      await Promise.all([driver.close(), helpers.close()]);
    },
  };
}
