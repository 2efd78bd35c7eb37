import { join } from 'node:path';
import { once } from 'es-toolkit/function';
import type { Tree } from '../../evidence/gate.ts';
import type { Consumer } from '../../languages/common/runtime.ts';
import { consumerFile } from '../../languages/runtimes.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import { caseJudge } from '../detectors/case-judge.ts';
import type { Detector, Hit, Judge, Rerun } from '../detectors/detector.ts';
import { detectorNamed, detectorsOf, optionsOf } from '../detectors/detectors.ts';
import type { Driver } from '../drivers/driver.ts';
import { blindPlace, runFresh } from '../drivers/driver.ts';
import { openDriver } from '../drivers/drivers.ts';
import type { ProbeSpec } from '../sources/source.ts';
import { workerPool } from '../worker/pool.ts';
import type { Observation, Worker } from '../worker/worker.ts';

const ATTACK_TIMEOUT_MS = 10_000;

/** For each observation, what every detector saw in it. */
export type Detect = (observations: Observation[]) => Promise<Hit[][]>;

/** One probe, ready to be called on any tree. */
export interface OpenProbe {
  spec: ProbeSpec;
  driver: Driver;
  /** The detector that it names, or its judge. */
  declared?: Detector;
  /** That one, and those that watch every probe, as far as the driver sees what they need. */
  detectors: Detector[];
  /** @param benign What the benign inputs did on the base. */
  prepareDetectors(benign: Observation[]): Promise<Detect>;
  /** How the judge failed on this observation, or else on any since the probe was last closed. */
  judgeError(on?: Observation): string | undefined;
  /** Ends every process. The probe can be called again. */
  close(): Promise<void>;
}

export const rerunOn =
  (driver: Driver, tree: Tree): Rerun =>
  (inputs, watch) =>
    runFresh({ driver, timeoutMs: ATTACK_TIMEOUT_MS }, tree, inputs, { watch });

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

export function openProbe(base: Tree, spec: ProbeSpec): OpenProbe {
  const { workspace, layer } = base;
  const [driver, helpers] = [openDriver(workspace, spec), workerPool(workspace)];
  const helper = (call: string, name: 'probe' | 'judge'): Worker =>
    helpers.open({ layer, briefing: { entry: { call, name }, watch: {}, cover: [] }, services: false });

  const judgeErrors = new WeakMap<Observation, string>();
  let firstError: string | undefined;
  const onError = (on: Observation, error: string): void => {
    judgeErrors.set(on, error);
    firstError ??= error;
  };
  const own = spec.judge ? [caseJudge(helper(join(INSIDE.case, spec.judge), 'judge'), onError)] : [];
  const detectors = [...own, ...detectorsOf(spec)].filter((detector) => !blindPlace(driver, detector));
  const shared = {
    attacks: once(() => rerunOn(driver, base)(spec.attacks, {})),
    onBase: rerunOn(driver, base),
    folder: join(INSIDE.tree, workspace.case.workdir),
    readsListAsText: driver.readsListAsText ?? false,
    openHelper: (consumer: Consumer) => helper(join(INSIDE.input, consumerFile(consumer)), 'probe'),
  };

  return {
    spec,
    driver,
    declared: own[0] ?? detectorNamed(spec.detector),
    detectors,
    async prepareDetectors(benign) {
      const judges = new Map<Detector, Judge>();
      for (const detector of detectors) {
        const [options, isOwn] = [optionsOf(spec, detector), detector.name === spec.detector];
        judges.set(detector, await detector.prepare({ ...shared, options, isOwn, benign }));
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
